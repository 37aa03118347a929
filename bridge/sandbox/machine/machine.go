// Package machine reads how much memory, disk and room for processes is left,
// and what runs. The shim uses it, so it too imports as little as it can.
package machine

import (
	"math"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// Slack is what a turn may take even from a supply that is already low, so
// that Codex can still be asked to look around and to make room.
const Slack = 16 << 20

// A Supply is how much of something is left, and how much of that belongs to the rest of the machine.
type Supply struct{ Free, Reserve int64 }

// DrainedSince reports whether the reserve has been reached, and not only by what was used before.
func (s Supply) DrainedSince(before Supply) bool {
	return s.Free < s.Reserve && s.Free < before.Free-Slack
}

// Memory takes the tighter of the machine's memory and the container's cap.
func Memory() Supply {
	info := readText("/proc/meminfo")
	total, free := number(info, "MemTotal:")<<10, number(info, "MemAvailable:")<<10
	if limit := number(readCgroup("memory.max"), ""); limit > 0 {
		stat := readCgroup("memory.stat")
		used := number(readCgroup("memory.current"), "") - number(stat, "active_file") - number(stat, "inactive_file")
		total, free = min(total, limit), min(free, limit-used)
	}
	return Supply{free, min(total/8, 512<<20)}
}

// Disk measures the file system that holds dir.
func Disk(dir string) Supply {
	var fs syscall.Statfs_t
	if syscall.Statfs(dir, &fs) != nil || fs.Blocks == 0 {
		return Supply{Free: math.MaxInt64}
	}
	return Supply{int64(fs.Bavail) * int64(fs.Bsize), min(int64(fs.Blocks)*int64(fs.Bsize)/20, 1<<30)}
}

// TaskAllowance is how many processes and threads a command may start.
func TaskAllowance() int64 {
	const allowance = 512
	if limit := number(readCgroup("pids.max"), ""); limit > 0 {
		return min(allowance, (limit-number(readCgroup("pids.current"), ""))/2)
	}
	return allowance
}

// OOMKills counts the processes that the kernel has ever killed for memory.
func OOMKills() int64 { return number(readText("/proc/vmstat"), "oom_kill") }

// readText returns nothing for a file that this kernel or container lacks.
func readText(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

func readCgroup(name string) string {
	_, own, _ := strings.Cut(readText("/proc/self/cgroup"), "0::")
	return readText("/sys/fs/cgroup" + strings.TrimSpace(own) + "/" + name)
}

// number returns the number after key on the line that key begins, or with no
// key the text's first word. Where there is none, as for a limit of "max", it is 0.
func number(text, key string) int64 {
	if key != "" {
		_, text, _ = strings.Cut("\n"+text, "\n"+key+" ")
	}
	for word := range strings.FieldsSeq(text) {
		n, _ := strconv.ParseInt(word, 10, 64)
		return n
	}
	return 0
}
