package terminal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/system"
	"codexbridge/bridge/workspace"
)

// A shell is one terminal's processes, and what passes between them and its client.
type shell struct {
	Terminal
	service   *Service
	workspace string
	life      context.Context // ends, with the reason, when the shell must
	end       context.CancelCauseFunc
	gone      chan struct{} // closed once it has
	active    feed.Signal   // for the patrol
	stirred   atomic.Bool

	// Set by start.
	dir       string
	protected map[string]fs.FileInfo
	cmd       *exec.Cmd
	pty       *os.File
	idle      *time.Timer
	detached  *time.Timer

	mu sync.Mutex
	traffic
}

func newShell(s *Service, terminal Terminal, workspace string) *shell {
	sh := &shell{Terminal: terminal, service: s, workspace: workspace, gone: make(chan struct{}), active: feed.NewSignal()}
	sh.life, sh.end = context.WithCancelCause(context.Background())
	sh.moved = sync.NewCond(&sh.mu)
	return sh
}

func (sh *shell) start(size TerminalSize) (err error) {
	s := sh.service
	if err := sh.protect(); err != nil {
		return err
	}
	cell := sandbox.Cell{
		Workspace: sh.dir, Proc: true, Mounts: []sandbox.Mount{{From: "/etc"}},
		Env: []string{"TERM=xterm-256color", "COLORTERM=truecolor", "LANG=C.UTF-8", `PS1=\[\e[1m\]\W\[\e[0m\] $ `},
	}
	if cell.Grants, err = s.Workspaces.Grants(sh.workspace); err != nil {
		return err
	}
	for path := range sh.protected {
		cell.Mounts = append(cell.Mounts, sandbox.Mount{From: path})
	}
	tty, err := sh.openPTY()
	if err != nil {
		return fmt.Errorf("open a pseudo-terminal: %w", err)
	}
	defer tty.Close()
	sh.resize(size)
	// The sandbox has a session of its own, which has yet to take the terminal for job control.
	sh.cmd = s.Sandbox.Confine(sh.life, cell, "setsid", "--ctty", "--wait", "bash", "--norc")
	sh.cmd.Stdin, sh.cmd.Stdout, sh.cmd.Stderr = tty, tty, tty
	if err := sh.cmd.Start(); err != nil {
		sh.pty.Close()
		return fmt.Errorf("start a shell: %w", err)
	}
	sh.idle = time.AfterFunc(s.IdleLimit, func() {
		sh.end(refusal("idle", "The terminal ended after %.0f minutes with no input or output.", s.IdleLimit.Minutes()))
	})
	sh.detached = time.AfterFunc(s.DetachedLimit, func() { sh.end(errGone) })
	return nil
}

// protect makes the folders that commands cannot write, since only what exists can be mounted read-only.
// They stay afterwards: removing one would lift that protection in every sandbox that has it.
func (sh *shell) protect() (err error) {
	if sh.dir, err = sh.service.Workspaces.Prepare(sh.workspace); err != nil {
		return err
	}
	root, err := sh.service.Workspaces.Open(sh.workspace)
	if err != nil {
		return err
	}
	defer root.Close()
	sh.protected = map[string]fs.FileInfo{}
	for _, name := range workspace.Protected() {
		info, err := root.Lstat(name)
		if errors.Is(err, fs.ErrNotExist) {
			if err = root.MkdirAll(name); err == nil {
				info, err = root.Lstat(name)
			}
		}
		if err != nil {
			return err
		}
		if !info.IsDir() {
			return refusal("not_a_folder", "%q is a link or a file, which a terminal cannot keep read-only. Remove it, or make it a folder.", name)
		}
		sh.protected[filepath.Join(sh.dir, name)] = info
	}
	return nil
}

// exposed returns an error if a protected folder has been removed or replaced from outside, which takes its mount with it.
func (sh *shell) exposed() error {
	for path, was := range sh.protected {
		now, err := os.Lstat(path)
		if err != nil || !os.SameFile(was, now) {
			return refusal("unprotected", "The terminal ended because %q, which it keeps read-only, was removed. Open a new one.", filepath.Base(path))
		}
	}
	return nil
}

// openPTY sets the controlling end, and returns the shell's.
func (sh *shell) openPTY() (*os.File, error) {
	blocking, tty, err := pty.Open()
	if err != nil {
		return nil, err
	}
	defer blocking.Close()
	// Only with a descriptor that does not block can closing it free a write that nothing reads.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.SetNonblock(fd, true)
		sh.pty = os.NewFile(uintptr(fd), "pty")
	}
	if user := int(sh.service.Sandbox.User); user != 0 && err == nil {
		err = tty.Chown(user, user) // for /dev/stderr and the like
	}
	if err != nil {
		sh.pty.Close()
		tty.Close()
	}
	return tty, err
}

// control does nothing once the shell has ended.
func (sh *shell) control(ioctl func(fd int)) {
	if conn, err := sh.pty.SyscallConn(); err == nil {
		conn.Control(func(fd uintptr) { ioctl(int(fd)) })
	}
}

func (sh *shell) resize(size TerminalSize) {
	window := unix.Winsize{Col: uint16(min(max(cmp.Or(size.Cols, 80), 20), 300)), Row: uint16(min(max(cmp.Or(size.Rows, 24), 2), 100))}
	sh.control(func(fd int) { unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &window) })
}

// resting reports whether the shell waits at its prompt, with no job running.
func (sh *shell) resting() (prompting bool) {
	sh.control(func(fd int) { // bash takes single keys only while it edits a line
		settings, err := unix.IoctlGetTermios(fd, system.GetTermios)
		prompting = err == nil && settings.Lflag&unix.ICANON == 0
	})
	return prompting && sandbox.Programs(sh.cmd.Process.Pid) <= ownPrograms
}

// ownPrograms is bash. Not being a group's leader, setsid becomes it.
const ownPrograms = 1

// run returns when the shell has ended and all of its output has been read.
func (sh *shell) run() {
	var others, reading sync.WaitGroup
	watch := sh.service.Guard.Watch(sh.dir)
	reading.Go(sh.readOutput)
	others.Go(sh.writeInput)
	others.Go(sh.patrol)
	others.Go(func() { sh.service.guard(sh) })

	sh.cmd.Wait()
	status := sh.cmd.ProcessState.Sys().(syscall.WaitStatus)
	why := error(refusal("exited", "The shell has exited."))
	if status.Signal() == syscall.SIGKILL && sh.life.Err() == nil {
		why = cmp.Or(runaway(watch.Exited(128+int(syscall.SIGKILL))), why)
	} else if status.ExitStatus() > 0 {
		why = refusal("exited", "The shell has exited with status %d.", status.ExitStatus())
	}
	sh.end(why)
	sh.idle.Stop()
	sh.detached.Stop()
	sh.announce(func() {})
	// Reading ends when the last process has let go of the terminal.
	sh.pty.SetReadDeadline(time.Now().Add(5 * time.Second))
	reading.Wait()
	sh.pty.Close()
	others.Wait()
	sh.announce(func() { sh.drained = true })
}

// runaway puts the guard's reason for stopping a turn in a terminal's terms.
func runaway(cause error) error {
	p, ok := errors.AsType[*problem.Problem](cause)
	if !ok {
		return cause
	}
	return problem.New(p.Kind, p.Code, "The terminal was ended because %s.", map[string]string{
		"out_of_memory":       "it was using up this machine's memory",
		"too_many_processes":  "it started too many processes",
		problem.DiskFull.Code: "the disk was about to fill up",
	}[p.Code])
}

// patrol keeps the watch that a turn keeps on its commands, from each input or output until the shell rests again.
func (sh *shell) patrol() {
	const looksPerRest = 10
	for {
		select {
		case <-sh.life.Done():
			return
		case <-sh.active:
		}
		watch := sh.service.Guard.Watch(sh.dir)
		for look := 1; look%looksPerRest != 0 || !sh.resting(); look++ {
			select {
			case <-sh.life.Done():
				return
			case <-time.After(sandbox.WatchInterval):
			}
			err := watch.Check(true)
			if p, ok := errors.AsType[*problem.Problem](err); ok && p.Code != problem.DiskFull.Code {
				err, watch = nil, sh.service.Guard.Watch(sh.dir) // it was the model's scripts that were killed
			}
			if err = cmp.Or(runaway(err), sh.exposed()); err != nil {
				sh.end(err)
			}
		}
	}
}
