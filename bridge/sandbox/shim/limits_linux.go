package shim

import (
	"errors"
	"os"
	"runtime"

	"golang.org/x/sys/unix"

	"codexbridge/bridge/sandbox/machine"
)

// Restrain makes what this thread goes on to start the least important thing
// on the machine, and bounds what it can take between two looks of the Watch.
func Restrain() error {
	runtime.LockOSThread() // a priority belongs to a thread

	// The kernel counts all of a user's tasks against the limit, in the sandbox or not.
	tasks := machine.TaskAllowance() + machine.OwnTasks()
	disk := machine.Disk(".")
	unix.Setpriority(unix.PRIO_PROCESS, 0, 10) // refused only if it is lower already
	return errors.Join(
		os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0),
		lower(unix.RLIMIT_CORE, 0),
		lower(unix.RLIMIT_NPROC, tasks),
		lower(unix.RLIMIT_FSIZE, max(disk.Free-disk.Reserve/2, 2*machine.Slack)),
	)
}

func lower(resource int, to int64) error {
	var limit unix.Rlimit
	if err := unix.Getrlimit(resource, &limit); err != nil {
		return err
	}
	return unix.Setrlimit(resource, &unix.Rlimit{Cur: min(limit.Cur, uint64(to)), Max: min(limit.Max, uint64(to))})
}
