// Package internet gives a program a small network of its own, for tests of
// what the bridge may dial: its own resolver, its own certificate authority,
// and hosts at addresses that exist only inside it. Nothing outside can be
// reached. It needs no root, only user namespaces and the program ip.
//
//	var web *internet.Internet
//
//	func TestMain(m *testing.M) {
//		internet.Main(func(t rig.T, n *internet.Internet) int {
//			web, programs = n, rig.Build(t)
//			return m.Run()
//		})
//	}
//
// Whatever the program starts, a bridge included, is inside too, and trusts the
// authority through SSL_CERT_FILE. Tests may run in parallel if their names differ.
package internet

import (
	"errors"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"codexbridge/addon/e2e/rig"
)

// A Range is a /24 that hosts can live in.
type Range string

const (
	Public  Range = "93.184.216"
	Private Range = "192.168.77"
	// OnLink looks public, but is the network that this machine itself is on.
	OnLink Range = "93.184.215"
)

// The first two are routes, so that they belong to no interface.
const links = `link set lo up
	route add local ` + Public + `.0/24 dev lo
	route add local ` + Private + `.0/24 dev lo
	address add ` + OnLink + `.1/24 dev lo`

// stageVariable says how far a process has come on its way in.
const stageVariable = "TEST_INTERNET_STAGE"

// Internet is the network that the program runs in.
type Internet struct {
	CAFile string // the authority's certificate, as PEM

	authority *authority

	mu    sync.Mutex
	names map[string]func() []netip.Addr
	hosts int
}

// Main starts this program again inside the network, calls run there, and exits with its status.
func Main(run func(rig.T, *Internet) int) {
	rig.Main(func(t rig.T) int {
		switch os.Getenv(stageVariable) {
		case "":
			return enter(t)
		case "entered":
			furnish(t) // does not return
		}
		return run(t, start(t))
	})
}

// enter runs the program in new namespaces, as the same user, with the rights to furnish them.
func enter(t rig.T) int {
	resolver := filepath.Join(rig.TempDir(t), "resolv.conf")
	rig.Check(t, os.WriteFile(resolver, []byte("nameserver 127.0.0.1\n"), 0o644))
	rig.Check(t, os.WriteFile(resolver+".order", []byte("hosts: files dns\n"), 0o644))
	self, err := os.Executable()
	rig.Check(t, err)
	root := os.Geteuid() == 0
	ids := func(own int) []syscall.SysProcIDMap {
		if root { // a bridge that is root hands Codex to another user
			return []syscall.SysProcIDMap{{Size: 1 << 16}}
		}
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	cmd := exec.Command(self, append([]string{resolver}, os.Args[1:]...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), stageVariable+"=entered"), os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWNS,
		UidMappings: ids(os.Geteuid()), GidMappings: ids(os.Getegid()), GidMappingsEnableSetgroups: root,
		AmbientCaps: []uintptr{unix.CAP_NET_ADMIN, unix.CAP_SYS_ADMIN}, Pdeathsig: syscall.SIGKILL,
	}
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatalf("these tests need user and network namespaces: %v", err)
	}
	return cmd.ProcessState.ExitCode()
}

// furnish sets the namespaces up, and starts over without those rights, which bubblewrap would refuse.
func furnish(t rig.T) {
	resolver := os.Args[1]
	rig.Check(t, unix.Mount(resolver, "/etc/resolv.conf", "", unix.MS_BIND, ""))
	rig.Check(t, unix.Mount(resolver+".order", "/etc/nsswitch.conf", "", unix.MS_BIND, ""))
	rig.Check(t, os.WriteFile("/proc/sys/net/ipv4/ip_unprivileged_port_start", []byte("0"), 0))
	rig.Spawn(t, nil, strings.NewReader(string(links)), "sh", "-c", "PATH=$PATH:/usr/sbin:/sbin ip -batch -").Result()

	runtime.LockOSThread() // rights belong to a thread
	rig.Check(t, unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0))
	rig.Check(t, unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0))
	rig.Check(t, os.Setenv(stageVariable, "furnished"))
	rig.Check(t, syscall.Exec(os.Args[0], append(os.Args[:1], os.Args[2:]...), os.Environ()))
}

func start(t rig.T) *Internet {
	n := &Internet{CAFile: filepath.Join(rig.TempDir(t), "ca.pem"), names: map[string]func() []netip.Addr{}}
	n.authority = newAuthority(t, n.CAFile)
	rig.Check(t, os.Setenv("SSL_CERT_FILE", n.CAFile))
	n.serveNames(t)
	return n
}
