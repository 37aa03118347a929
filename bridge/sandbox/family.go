package sandbox

import (
	"context"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"codexbridge/bridge/sandbox/machine"
)

// Hoards waits until what descends from a process holds more than limit bytes
// of its own, or the machine runs short of memory. It returns false if ctx ends first.
func Hoards(ctx context.Context, pid int, limit int64) bool {
	before := machine.Memory()
	ticker := time.NewTicker(WatchInterval)
	defer ticker.Stop()
	for tick := 1; ; tick++ {
		select {
		case <-ctx.Done():
			return false
		case <-ticker.C:
		}
		now := machine.Memory()
		now.Reserve += 2 * machine.Slack // before a Watch would blame a command
		if now.DrainedSince(before) || tick%5 == 0 && privateMemory(pid) > limit {
			return true
		}
	}
}

func privateMemory(pid int) (bytes int64) {
	for _, p := range machine.Processes().Below(pid) {
		bytes += p.PrivateMemory()
	}
	return bytes
}

// Nested reports whether some process that descends from this one, and has the
// argument on its command line, is in a sandbox within the cell: one with a PID
// namespace and a system call filter of its own.
func Nested(pid int, argument string) bool {
	outerNamespaces, outerFilters := machine.Process{PID: pid}.Confinement()
	return slices.ContainsFunc(machine.Processes().Below(pid), func(p machine.Process) bool {
		namespaces, filters := p.Confinement()
		return namespaces > outerNamespaces+1 && filters > outerFilters && strings.Contains(p.CommandLine(), argument)
	})
}

// Programs counts the processes that run in the sandbox which the shim at pid has made, apart from its own.
func Programs(pid int) (count int) {
	tree := machine.Processes()
	for _, bubblewrap := range tree[pid] {
		for _, init := range tree[bubblewrap.PID] {
			count += len(tree.Below(init.PID))
		}
	}
	return count
}

// EndOrphans kills the sandboxes that have outlived their bubblewrap. One dies with
// its parent only once it is set up; if that is killed sooner, it waits for ever.
// Its first process, like its parent, has the shim's folder among its arguments.
func (s *Sandbox) EndOrphans() {
	ours := func(p machine.Process) bool { return strings.Contains(p.CommandLine(), s.ShimDir) }
	depth := func(p machine.Process) int {
		namespaces, _ := p.Confinement()
		return namespaces
	}
	own := depth(machine.Process{PID: os.Getpid()})
	for pid, children := range machine.Processes() {
		for _, p := range children {
			if parent := (machine.Process{PID: pid}); depth(p) > own && ours(p) && depth(parent) == own && !ours(parent) {
				syscall.Kill(p.PID, syscall.SIGKILL)
			}
		}
	}
}
