package codex

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"time"

	"codexbridge/bridge/system"
)

// stopGrace is how long Codex may take to exit once its input has closed.
const stopGrace = 2 * time.Second

// A process is one run of the app-server.
type process struct {
	pid    int
	stdin  io.WriteCloser
	stdout *os.File
	stderr tail
	kill   context.CancelFunc
	exited chan struct{}
	err    error // set before exited closes
}

func startProcess(o *Options) (*process, error) { return launch(o.command) }

func (o *Options) command(ctx context.Context) *exec.Cmd {
	folders := []string{o.getInstallationDirectory(), o.Sandbox.ShimDir, o.Places.CodexHome, o.Places.Run, o.Places.Workspaces}
	cmd := o.Sandbox.User.Command(ctx, folders, o.Binary, "app-server", "--strict-config")
	cmd.Env = o.environment()
	return cmd
}

// getInstallationDirectory returns Codex's package, or the directory of a binary that stands alone.
func (o *Options) getInstallationDirectory() string {
	if directory := installation(o.Binary); directory != o.Binary {
		return directory
	}
	return filepath.Dir(o.Binary)
}

func launch(command func(context.Context) *exec.Cmd) (*process, error) {
	ctx, kill := context.WithCancel(context.Background())
	p := &process{kill: kill, exited: make(chan struct{})}
	cmd := command(ctx)
	cmd.Stderr, cmd.WaitDelay = &p.stderr, 200*time.Millisecond

	// The pipe is ours rather than cmd's, so that Codex's last words are read after it exits.
	stdout, childEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childEnd.Close()
	p.stdout, cmd.Stdout = stdout, childEnd
	if p.stdin, err = cmd.StdinPipe(); err == nil {
		started := make(chan error)
		go p.run(cmd, started)
		err = <-started
	}
	if err != nil {
		stdout.Close()
		return nil, err
	}
	return p, nil
}

func (p *process) run(cmd *exec.Cmd, started chan<- error) {
	// The kernel kills Codex when the thread that started it ends, so keep this one.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer p.kill()
	err := cmd.Start()
	if err == nil {
		p.pid = cmd.Process.Pid
	}
	if started <- err; err != nil {
		return
	}
	p.err = cmd.Wait()
	syscall.Kill(-p.pid, syscall.SIGKILL) // its helpers; sandboxes die with their parent
	p.stdout.SetReadDeadline(time.Now().Add(time.Second))
	close(p.exited)
}

// pause freezes the process, if it still runs, until resume is called.
func (p *process) pause() (resume func()) {
	select {
	case <-p.exited:
		return func() {}
	default:
	}
	syscall.Kill(p.pid, syscall.SIGSTOP)
	system.AwaitStop(p.pid)
	return func() { syscall.Kill(p.pid, syscall.SIGCONT) }
}

// stop ends the process and waits for it.
func (p *process) stop() {
	p.stdin.Close()
	defer time.AfterFunc(stopGrace, p.kill).Stop()
	<-p.exited
}

// exit stops the process and describes how it ended.
func (p *process) exit() error {
	p.stop()
	status := "it exited"
	if p.err != nil {
		status = p.err.Error()
	}
	return fmt.Errorf("%s%s", status, p.stderr.lastWords())
}

// A tail keeps the end of what is written to it, in memory only.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(data []byte) (int, error) {
	const size = 600
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data[max(len(data)-size, 0):]...)
	t.data = t.data[max(len(t.data)-size, 0):]
	return len(data), nil
}

func (t *tail) lastWords() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if words := bytes.TrimSpace(t.data); len(words) > 0 {
		return ": " + string(words)
	}
	return ""
}
