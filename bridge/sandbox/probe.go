//go:build linux

package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// runProbe tries the canaries in args[0] and prints a report.
func runProbe(args []string) error {
	var canaries []canary
	if len(args) != 1 || json.Unmarshal([]byte(args[0]), &canaries) != nil {
		return errors.New("expected a list of canaries")
	}
	var held [2]unix.CapUserData
	if err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &held[0]); err != nil {
		return err
	}
	noNewPrivs, _ := unix.PrctlRetInt(unix.PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0)
	seccomp, _ := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0)
	found := report{
		UID:          os.Geteuid(),
		Capabilities: held[0].Permitted|held[1].Permitted != 0,
		NoNewPrivs:   noNewPrivs == 1,
		Filtered:     seccomp == unix.SECCOMP_MODE_FILTER,
		// Past the filter, a process with several threads gets EINVAL instead.
		NestedUsers: unix.Unshare(unix.CLONE_NEWUSER) != unix.EPERM,
		Label:       label(),
	}
	_, err := os.CreateTemp(".", "probe") // never an existing name: outside a sandbox, this runs as root
	errors.As(err, &found.Write)
	_, err = unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	errors.As(err, &found.Stream)
	_, err = unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	errors.As(err, &found.Datagram)
	for _, c := range canaries {
		if c.reachable() {
			found.Reached = append(found.Reached, c)
		}
	}
	return json.NewEncoder(os.Stdout).Encode(found)
}

func (c canary) reachable() bool {
	switch c.Kind {
	case "file":
		_, err := os.ReadFile(c.Address)
		return err == nil
	case "environment":
		paths, _ := filepath.Glob("/proc/[0-9]*/environ")
		for _, path := range paths {
			if environ, _ := os.ReadFile(path); bytes.Contains(environ, []byte(CanaryVariable)) {
				return true
			}
		}
		return strings.Contains(strings.Join(os.Environ(), "\x00"), CanaryVariable)
	default:
		conn, err := net.DialTimeout(c.Kind, c.Address, 5*time.Second)
		if err == nil {
			conn.Close()
		}
		return err == nil
	}
}

// label returns this process's AppArmor label, such as "name (enforce)".
func label() string {
	if current, err := os.ReadFile("/proc/self/attr/apparmor/current"); err == nil {
		return strings.TrimSpace(string(current))
	}
	// A cell may have no /proc. Linux 6.8 and later answer without.
	const attrCurrent, single, appArmor = 100, 1, 104 // from linux/lsm.h
	context := struct {
		id, flags, size, textSize uint64
		text                      [1024]byte
	}{id: appArmor}
	size := uint32(unsafe.Sizeof(context))
	unix.Syscall6(unix.SYS_LSM_GET_SELF_ATTR, attrCurrent, uintptr(unsafe.Pointer(&context)), uintptr(unsafe.Pointer(&size)), single, 0, 0)
	return unix.ByteSliceToString(context.text[:])
}
