package rig

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Process is a live process, as /proc describes it.
type Process struct {
	PID, Parent int
	Args        []string

	started string // tells it from a later process with the same id
}

// Descendants lists the children of pid, each followed by its own.
func Descendants(pid int) []Process {
	children := map[int][]Process{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			if p, alive := readProcess(id); alive {
				children[p.Parent] = append(children[p.Parent], p)
			}
		}
	}
	var below func(int) []Process
	below = func(pid int) (all []Process) {
		for _, child := range children[pid] {
			cmdline, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", child.PID))
			child.Args = strings.Split(strings.TrimSuffix(string(cmdline), "\x00"), "\x00")
			all = append(append(all, child), below(child.PID)...)
		}
		return all
	}
	return below(pid)
}

// Is reports whether the process is the named program, started with these first arguments.
func (p Process) Is(program string, args ...string) bool {
	return filepath.Base(p.Args[0]) == program && len(p.Args) > len(args) && slices.Equal(p.Args[1:1+len(args)], args)
}

// Alive reports whether the process still runs, whoever its parent is by now.
func (p Process) Alive() bool {
	now, alive := readProcess(p.PID)
	return alive && now.started == p.started
}

// AwaitExit waits until none of the processes runs.
func AwaitExit(t T, processes ...Process) {
	t.Helper()
	for _, p := range processes {
		Eventually(t, fmt.Sprintf("the end of process %d, %.80q", p.PID, p.Args), func() bool { return !p.Alive() })
	}
}

// readProcess counts a zombie as gone.
func readProcess(pid int) (Process, bool) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// The fields from the third on follow the name, which may hold any character.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if err != nil || len(fields) < 20 || fields[0] == "Z" {
		return Process{}, false
	}
	parent, _ := strconv.Atoi(fields[1])
	return Process{PID: pid, Parent: parent, started: fields[19]}, true
}
