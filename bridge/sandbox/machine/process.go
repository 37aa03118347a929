package machine

import (
	"os"
	"strconv"
	"strings"
	"syscall"
)

// A Process is one entry of /proc.
type Process struct {
	PID           int
	Name          string
	Tasks, Memory int64
	CPU           int64 // in hundredths of a second
}

// A Tree holds the children of each process.
type Tree map[int][]Process

// Processes returns all that runs.
func Processes() Tree {
	tree := Tree{}
	for _, pid := range pids() {
		stat := Process{PID: pid}.read("stat")
		open, end := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
		fields := strings.Fields(stat[end+1:]) // from the third on, as proc_pid_stat(5) counts them
		if open < 0 || len(fields) < 22 {
			continue // it has just ended
		}
		field := func(n int) int64 { return number(fields[n-3], "") }
		parent := int(field(4))
		tree[parent] = append(tree[parent], Process{
			PID: pid, Name: stat[open+1 : end], Tasks: field(20), Memory: field(24) * int64(os.Getpagesize()), CPU: field(14) + field(15),
		})
	}
	return tree
}

// Below returns all that descends from a process.
func (t Tree) Below(pid int) []Process {
	found := append([]Process{}, t[pid]...)
	for i := 0; i < len(found); i++ {
		found = append(found, t[found[i].PID]...)
	}
	return found
}

// OwnTasks counts the threads of all this user's processes.
func OwnTasks() (count int64) {
	user := uint32(os.Getuid())
	for _, pid := range pids() {
		var tasks syscall.Stat_t
		if syscall.Stat(Process{PID: pid}.path("task"), &tasks) == nil && tasks.Uid == user {
			count += int64(tasks.Nlink) - 2 // each is a folder in there
		}
	}
	return count
}

// PrivateMemory leaves out mapped files, which other processes would count again.
func (p Process) PrivateMemory() int64 {
	if pages := strings.Fields(p.read("statm")); len(pages) > 2 {
		return (number(pages[1], "") - number(pages[2], "")) * int64(os.Getpagesize())
	}
	return 0
}

// Confinement returns how many PID namespaces the process is in, and how many system call filters it has.
func (p Process) Confinement() (namespaces, filters int) {
	status := strings.ReplaceAll(p.read("status"), "\t", " ")
	_, ids, _ := strings.Cut(status, "\nNSpid:")
	ids, _, _ = strings.Cut(ids, "\n")
	return len(strings.Fields(ids)), int(number(status, "Seccomp_filters:"))
}

// CommandLine returns the arguments, each ended by a zero byte.
func (p Process) CommandLine() string { return p.read("cmdline") }

func (p Process) path(name string) string { return "/proc/" + strconv.Itoa(p.PID) + "/" + name }

func (p Process) read(name string) string { return readText(p.path(name)) }

func pids() (found []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			found = append(found, pid)
		}
	}
	return found
}
