package rig

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

const raceReport = "WARNING: DATA RACE"

// Output collects what a process writes, and can be read meanwhile.
type Output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Command is a process that the rig has started. It is killed at clean-up if it
// still runs, and a race report on its stderr fails the run.
type Command struct {
	Stdout, Stderr Output

	t      T
	cmd    *exec.Cmd
	exited chan struct{}
}

// Spawn starts argv, with env added to this process's environment. stdin may be nil.
func Spawn(t T, env []string, stdin io.Reader, argv ...string) *Command {
	t.Helper()
	c := &Command{t: t, cmd: exec.Command(argv[0], argv[1:]...), exited: make(chan struct{})}
	// The race detector otherwise sleeps for a second at each exit.
	c.cmd.Env = append(append(os.Environ(), "GORACE=atexit_sleep_ms=0"), env...)
	c.cmd.Stdin, c.cmd.Stdout, c.cmd.Stderr = stdin, &c.Stdout, &c.Stderr
	c.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	c.cmd.WaitDelay = 5 * time.Second // a stray child may hold the pipes
	Check(t, c.cmd.Start())
	go func() {
		defer close(c.exited)
		c.cmd.Wait()
	}()
	t.Cleanup(func() {
		c.Signal(syscall.SIGKILL)
		<-c.exited
		stderr := c.Stderr.String()
		if strings.Contains(stderr, raceReport) {
			t.Fatalf("%s has a data race:\n%s", c, stderr)
		}
		if t.Failed() && stderr != "" {
			t.Logf("stderr of %s:\n%s", c, stderr[max(0, len(stderr)-4000):])
		}
	})
	return c
}

func (c *Command) String() string { return c.cmd.String() }

// PID returns the process id.
func (c *Command) PID() int { return c.cmd.Process.Pid }

// Signal does nothing once the process has exited.
func (c *Command) Signal(signal os.Signal) { c.cmd.Process.Signal(signal) }

// Running reports whether the process has yet to exit.
func (c *Command) Running() bool {
	select {
	case <-c.exited:
		return false
	default:
		return true
	}
}

// Wait returns the exit code, which is -1 after a fatal signal.
func (c *Command) Wait() int {
	c.t.Helper()
	select {
	case <-c.exited:
	case <-time.After(Patience):
		c.Signal(syscall.SIGQUIT) // a Go program then says where it is stuck
		time.Sleep(time.Second)
		c.t.Fatalf("%s did not exit", c)
	}
	return c.cmd.ProcessState.ExitCode()
}

// Result waits for exit code 0 and returns stdout.
func (c *Command) Result() string {
	c.t.Helper()
	if code := c.Wait(); code != 0 {
		c.t.Fatalf("%s exited with code %d", c, code)
	}
	return c.Stdout.String()
}

// AwaitOutput waits until stdout holds text.
func (c *Command) AwaitOutput(text string) {
	c.t.Helper()
	Eventually(c.t, text+" from "+c.String(), func() bool {
		running := c.Running()
		found := strings.Contains(c.Stdout.String(), text)
		if !found && !running {
			c.t.Fatalf("%s exited without printing %q; it printed %q", c, text, &c.Stdout)
		}
		return found
	})
}
