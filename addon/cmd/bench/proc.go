package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"codexbridge/addon/e2e/rig"
)

// sum adds up, over a process's files that match pattern, the number that follows key.
func (b bench) sum(pid int, pattern, key string) (total float64) {
	paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/%s", pid, pattern))
	if len(paths) == 0 {
		b.Fatalf("process %d has no %s", pid, pattern)
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		rig.Check(b, err)
		_, rest, _ := strings.Cut("\n"+string(content), "\n"+key)
		n, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
		rig.Check(b, err)
		total += n
	}
	return total
}

// rss is in MiB, file-backed pages included.
func (b bench) rss(pid int) float64 { return b.sum(pid, "status", "VmRSS:") / 1024 }

// watchPeak returns a function that says by how many MiB the process's RSS has since been above the present one.
func (b bench) watchPeak(pid int) func() float64 {
	rig.Check(b, os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte("5"), 0)) // resets the peak
	before := b.rss(pid)
	return func() float64 { return b.sum(pid, "status", "VmHWM:")/1024 - before }
}

// A cost is what a process has used so far.
type cost struct{ cpuSeconds, writtenMB, wakeUps float64 }

func (b bench) cost(pid int) cost {
	return cost{
		b.sum(pid, "task/*/schedstat", "") / 1e9,
		b.sum(pid, "io", "write_bytes:") / 1e6,
		b.sum(pid, "task/*/status", "voluntary_ctxt_switches:"),
	}
}

// costOf returns what the process uses while run runs.
func (b bench) costOf(pid int, run func()) cost {
	before := b.cost(pid)
	run()
	return b.cost(pid).since(before)
}

func (c cost) since(before cost) cost {
	return cost{c.cpuSeconds - before.cpuSeconds, c.writtenMB - before.writtenMB, c.wakeUps - before.wakeUps}
}
