package sandbox

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/sandbox/machine"
	"codexbridge/bridge/sandbox/shim"
)

// WatchInterval is how often Check should be called while a command runs.
const WatchInterval = 200 * time.Millisecond

const (
	// settling is how long a kill takes to show in the figures.
	settling = time.Second
	// scriptHost runs the model's JavaScript for every chat. It is given no files
	// and no network, but is no command, so the shim's limits do not reach it.
	scriptHost = "codex-code-mode" // as the kernel shortens it
)

var (
	errMemory = problem.New(problem.Unavailable, "out_of_memory", "Codex's work was using up this machine's memory, so the turn was stopped.")
	errTasks  = problem.New(problem.Unavailable, "too_many_processes", "A command started too many processes, so the turn was stopped.")
	errDisk   = problem.New(problem.Unavailable, "disk_full", "The disk was about to fill up, so the turn was stopped. Delete files that you no longer need; Codex can do that for you.")
)

// A Guard kills what is about to starve the machine. The zero value is ready.
type Guard struct {
	mu        sync.Mutex
	killedAt  time.Time
	countedAt time.Time
	owed      error // why a command was killed, until its turn hears of its end
	hostKills int
}

// A Watch is one turn's use of the Guard.
type Watch struct {
	guard     *Guard
	workspace string
	// As they were when the turn began.
	memory, disk       machine.Supply
	allowance, oomKill int64
	hostKills          int
}

// Watch starts watching a turn in this workspace.
func (g *Guard) Watch(workspace string) *Watch {
	g.mu.Lock()
	defer g.mu.Unlock()
	return &Watch{g, workspace, machine.Memory(), machine.Disk(workspace), machine.TaskAllowance(), machine.OOMKills(), g.hostKills}
}

// Check kills whatever hoards memory or processes, in any chat, and returns why
// this turn must stop, or nil. The turn whose command it was learns from Exited.
// With no command running, only scripts can be at fault, and only for memory.
func (w *Watch) Check(commanding bool) error {
	g := w.guard
	g.mu.Lock()
	defer g.mu.Unlock()
	if machine.Memory().DrainedSince(w.memory) {
		g.killLargest(errMemory, 2*machine.Slack, func(j job) int64 { return j.memory })
	}
	// Half the allowance, since the user's other programs draw on it too.
	if commanding && time.Since(g.countedAt) >= settling {
		g.countedAt = time.Now()
		g.killLargest(errTasks, w.allowance/2, func(j job) int64 { return j.tasks })
	}
	if g.hostKills > w.hostKills {
		return errMemory // every running turn has lost its scripts
	}
	if commanding {
		return w.checkDisk()
	}
	return nil
}

// Exited returns why the turn must stop, or nil, after one of its commands has ended with this status.
func (w *Watch) Exited(status int) error {
	if status != 128+int(syscall.SIGKILL) {
		return w.checkDisk()
	}
	g := w.guard
	g.mu.Lock()
	defer g.mu.Unlock()
	if why := g.owed; why != nil && time.Since(g.killedAt) < time.Minute {
		g.owed = nil
		return why
	}
	if machine.OOMKills() > w.oomKill {
		return errMemory // the kernel was faster
	}
	return w.checkDisk()
}

func (w *Watch) checkDisk() error {
	if machine.Disk(w.workspace).DrainedSince(w.disk) {
		return errDisk
	}
	return nil
}

// killLargest kills the job that takes most, if that is at least so much.
func (g *Guard) killLargest(why error, least int64, size func(job) int64) {
	if time.Since(g.killedAt) < settling {
		return
	}
	largest := slices.MaxFunc(append(jobs(), job{}), func(a, b job) int { return cmp.Compare(size(a), size(b)) })
	if largest.pid == 0 || size(largest) < least {
		return
	}
	if g.killedAt = time.Now(); largest.scripts {
		g.hostKills++
	} else {
		g.owed = why
	}
	syscall.Kill(largest.pid, syscall.SIGKILL)
}

// EndScripts kills the script host if it goes on computing, over the next two
// seconds, with no turn running. One that only waits is left, since Codex fails
// each chat's next script after its host has been replaced.
func EndScripts(ctx context.Context, idle func() bool) {
	host := func() (j job) {
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
			if idle() {
				j = append(slices.DeleteFunc(jobs(), func(j job) bool { return !j.scripts }), job{})[0]
			}
		}
		return j
	}
	if before := host(); before.pid != 0 {
		if after := host(); after.pid == before.pid && after.cpu > before.cpu+1 {
			syscall.Kill(after.pid, syscall.SIGKILL)
		}
	}
}

// A job is a command's shim, or the script host, with all that descends from it.
type job struct {
	pid                int
	scripts            bool
	tasks, memory, cpu int64
}

// jobs returns those that descend from this process.
func jobs() (found []job) {
	tree := machine.Processes()
	for look := tree[os.Getpid()]; len(look) > 0; look = look[1:] {
		head := look[0]
		if head.Name != shim.Name && head.Name != scriptHost {
			look = append(look, tree[head.PID]...)
			continue
		}
		j := job{pid: head.PID, scripts: head.Name == scriptHost}
		for _, p := range append(tree.Below(head.PID), head) {
			j.tasks, j.memory, j.cpu = j.tasks+p.Tasks, j.memory+p.Memory, j.cpu+p.CPU
		}
		found = append(found, j)
	}
	return found
}
