package shim

import (
	"slices"
	"strings"
)

// A procVerdict says whether the kernel will mount a fresh /proc in a new user namespace.
type procVerdict int

const (
	procUnsure  procVerdict = iota // only a trial can tell
	procAllowed                    // the usual /proc is there, with nothing hidden
	procRefused                    // as under Docker
)

// judgeProc reads a mount table, as proc_pid_mountinfo(5) describes it. The
// kernel allows a fresh /proc only where one can already be seen whole.
func judgeProc(mountinfo string) procVerdict {
	type mount struct{ id, parent, root, point, options string }
	var procs, others []mount
	for line := range strings.Lines(mountinfo) {
		head, tail, _ := strings.Cut(line, " - ")
		f := strings.Fields(head)
		if len(f) < 6 {
			return procUnsure
		}
		if m := (mount{f[0], f[1], f[3], f[4], f[5]}); strings.HasPrefix(tail, "proc ") && m.root == "/" {
			procs = append(procs, m)
		} else {
			others = append(others, m)
		}
	}
	if len(procs) != 1 || procs[0].point != "/proc" {
		return procUnsure
	}
	verdict, options := procAllowed, strings.Split(procs[0].options, ",")
	if !slices.Contains(options, "rw") || !slices.Contains(options, "relatime") || slices.Contains(options, "nodiratime") {
		verdict = procUnsure // such options may be locked
	}
	for _, m := range others {
		switch {
		case m.parent != procs[0].id, m.point == "/proc/sys/fs/binfmt_misc": // which is always empty
		case m.point == "/proc/sys":
			return procRefused
		default:
			verdict = procUnsure
		}
	}
	return verdict
}
