package shim

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	// GateArgumentCount is the number of final arguments that the shim sends to a gate, separated by NUL bytes.
	GateArgumentCount = 3
	// MaxGateMessage is the size limit of that message. Longer arguments are left out.
	MaxGateMessage = 4096
)

// GetGateAddress returns the abstract socket address of directory's gate. A sandbox
// without network access has its own network namespace, and so cannot connect to it.
func GetGateAddress(directory string) (string, error) {
	var stat unix.Stat_t
	if err := unix.Stat(directory, &stat); err != nil {
		return "", err
	}
	return "@codex-bridge-gate-" + strconv.FormatUint(stat.Dev, 16) + "-" + strconv.FormatUint(stat.Ino, 16), nil
}

// waitForGates blocks until the gate of each directory that one of Codex's sandboxes can write lets it start.
// The connections stay open until the shim exits, which tells each gate that the sandbox has ended.
func waitForGates(args []string) {
	if !slices.Contains(args, "--apply-seccomp-then-exec") { // a terminal, a worker or a trial
		return
	}
	message := strings.Join(args[max(len(args)-GateArgumentCount, 0):], "\x00")
	if len(message) > MaxGateMessage {
		message = "\x00"
	}
	for _, directory := range listWritableBinds(args) {
		waitForGate(directory, message)
	}
}

// listWritableBinds returns the destination of each writable bind mount, once. Codex mounts a path at the same path.
func listWritableBinds(args []string) (paths []string) {
	for _, option := range []string{"--bind", "--bind-fd"} {
		rest := args
		for index := find(rest, option); index >= 0 && index+2 < len(rest); index = find(rest, option) {
			if path := rest[index+2]; !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
			rest = rest[index+3:]
		}
	}
	return paths
}

// waitForGate returns at once if directory has no gate, or if the gate belongs to neither root nor this user.
func waitForGate(directory, message string) {
	address, err := GetGateAddress(directory)
	if err != nil {
		return
	}
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return
	}
	if retryOnInterrupt(func() error { return unix.Connect(fd, &unix.SockaddrUnix{Name: address}) }) != nil {
		unix.Close(fd)
		return
	}
	peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil || peer.Uid != 0 && int(peer.Uid) != os.Getuid() {
		unix.Close(fd)
		return
	}
	if retryOnInterrupt(func() error { return unix.Send(fd, []byte(message), unix.MSG_NOSIGNAL) }) != nil {
		return
	}
	retryOnInterrupt(func() error { // an error or EOF means that the gate has closed
		_, err := unix.Read(fd, make([]byte, 1))
		return err
	})
}

func retryOnInterrupt(call func() error) error {
	for {
		if err := call(); err != unix.EINTR {
			return err
		}
	}
}
