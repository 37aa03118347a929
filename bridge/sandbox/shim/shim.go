// Package shim stands between Codex and bubblewrap. It gives each sandbox our
// system call filter, resource limits and a private /tmp.
//
// A program that imports it becomes the shim when started under Name. Codex
// starts it three times for every command and every turn, so it takes over
// while Go is still initialising packages, and spares itself most of that.
// Go takes them in the order of their names, each after what it imports, so
// an import that comes late, such as net, would undo the gain.
package shim

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

const (
	// Name is the shim's file name.
	Name = "bwrap"
	// RealName is the link beside it that leads to bubblewrap itself.
	RealName = "real-bwrap"
)

// PrivateTmp gives one command its own /tmp and /dev/shm. Both are held in memory, so both are bounded.
var PrivateTmp = []string{"--size", strconv.Itoa(256 << 20), "--tmpfs", "/tmp", "--size", strconv.Itoa(32 << 20), "--tmpfs", "/dev/shm"}

// tighten adds our filter and a private /tmp to Codex's bubblewrap arguments.
// A sandbox that asks for no fresh /proc, or cannot have one, gets the
// container's, read-only. Arguments of another shape are refused.
func tighten(args []string, filter int, proc procVerdict) ([]string, error) {
	dev, end := find(args, "--dev"), find(args, "--")
	if dev < 0 || end < 0 || args[dev+1] != "/dev" {
		return nil, errors.New("these arguments do not describe one of Codex's sandboxes")
	}
	// The additions follow the new root and precede the binds, which may lie under /tmp.
	added, rest := slices.Concat([]string{"--add-seccomp-fd", strconv.Itoa(filter)}, PrivateTmp), args[dev+2:]
	fresh := find(rest, "--proc")
	if fresh >= 0 && rest[fresh+1] == "/proc" && proc == procRefused {
		rest, fresh = slices.Concat(rest[:fresh], rest[fresh+2:]), -1
	}
	if fresh < 0 {
		added = append(added, "--ro-bind", "/proc", "/proc")
	}
	return slices.Concat(args[:dev+2], added, rest), nil
}

// isTrial recognises the sandbox with which Codex finds out whether it can have a fresh /proc.
func isTrial(args []string) bool {
	end := find(args, "--")
	return end >= 0 && find(args, "--proc") >= 0 &&
		(slices.Equal(args[end+1:], []string{"/usr/bin/true"}) || slices.Equal(args[end+1:], []string{"/bin/true"}))
}

// find returns where bubblewrap would first meet an option, or -1. It passes
// over values, whatever they look like, and never looks into the command.
func find(args []string, option string) int {
	for i := 0; i < len(args) && strings.HasPrefix(args[i], "--"); i += 1 + values(args[i]) {
		if args[i] == option {
			return i
		} else if args[i] == "--" {
			break
		}
	}
	return -1
}

// values returns how many an option takes, by bwrap(1).
func values(option string) int {
	switch option {
	case "--overlay":
		return 3
	case "--bind", "--bind-try", "--dev-bind", "--dev-bind-try", "--ro-bind", "--ro-bind-try", "--bind-fd", "--ro-bind-fd",
		"--bind-data", "--ro-bind-data", "--file", "--symlink", "--chmod", "--setenv":
		return 2
	case "--args", "--argv0", "--userns", "--userns2", "--pidns", "--uid", "--gid", "--hostname", "--chdir", "--unsetenv", "--lock-file",
		"--sync-fd", "--remount-ro", "--overlay-src", "--tmp-overlay", "--ro-overlay", "--exec-label", "--file-label", "--proc", "--dev",
		"--tmpfs", "--mqueue", "--dir", "--seccomp", "--add-seccomp-fd", "--block-fd", "--userns-block-fd", "--info-fd", "--json-status-fd",
		"--cap-add", "--cap-drop", "--perms", "--size":
		return 1
	}
	return 0
}
