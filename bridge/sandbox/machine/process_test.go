//go:build linux

package machine

import (
	"os"
	"os/exec"
	"slices"
	"testing"
)

func TestOwnProcessesAndThreadsAreFound(t *testing.T) {
	child := exec.Command("sleep", "60")
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	defer child.Wait()
	defer child.Process.Kill()
	family := Processes().Below(os.Getppid())
	own := slices.IndexFunc(family, func(p Process) bool { return p.PID == os.Getpid() })
	if own < 0 || !slices.ContainsFunc(family, func(p Process) bool { return p.PID == child.Process.Pid && p.Tasks == 1 }) {
		t.Fatalf("this process or its child is missing from %+v", family)
	}
	if threads, counted := family[own].Tasks, OwnTasks(); threads < 2 || counted < threads+1 {
		t.Errorf("%d threads are counted for the user, who has %d in this process and one in its child", counted, threads)
	}
}
