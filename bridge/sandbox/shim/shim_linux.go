package shim

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// shortestFailure is the least time that a failing command seems to take.
// When one fails within 150 ms and its output says something like "permission
// denied", Codex reports no item for it, though it ran, and under some policies
// runs it a second time. A slower failure is reported like any other.
const shortestFailure = 250 * time.Millisecond

func init() {
	if name := os.Args[0]; name != Name && !strings.HasSuffix(name, "/"+Name) {
		return
	}
	status, err := run(os.Args[1:])
	if err != nil {
		os.Stderr.WriteString(Name + ": " + err.Error() + "\n")
		status = 1
	}
	syscall.Exit(status) // os.Exit would wait a second under the race detector
}

// DieWith has the kernel kill this process when its parent ends. That setting
// belongs to a thread, so the caller stays on this one.
func DieWith(parent int) error {
	runtime.LockOSThread()
	if err := unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0); err != nil || os.Getppid() != parent {
		return errors.New("the parent process has gone")
	}
	return nil
}

func run(args []string) (status int, err error) {
	began := time.Now()
	shim, err := os.Executable()
	if err != nil {
		return 0, err
	}
	bwrap, err := os.Readlink(shim[:strings.LastIndexByte(shim, '/')+1] + RealName)
	if err != nil {
		return 0, err
	}
	if slices.Equal(args, []string{"--help"}) {
		return 0, syscall.Exec(bwrap, []string{bwrap, "--help"}, nil)
	}
	mounts, _ := os.ReadFile("/proc/self/mountinfo")
	proc := judgeProc(string(mounts))
	if proc != procUnsure && isTrial(args) {
		return 0, nil // Codex will ask for a fresh /proc, and tighten knows what to make of that
	}
	filter, err := filterPipe()
	if err != nil {
		return 0, err
	}
	if args, err = tighten(args, filter, proc); err != nil {
		return 0, err
	}
	if err := Restrain(); err != nil {
		return 0, errors.New("set resource limits: " + err.Error())
	}
	waitForGates(args)
	status, err = supervise(bwrap, args)
	if status != 0 && slices.Contains(args, "--apply-seccomp-then-exec") { // which a trial lacks
		time.Sleep(shortestFailure - time.Since(began))
	}
	return status, err
}

// supervise runs bubblewrap and returns its exit status. If the shim's parent
// dies the shim does, and bubblewrap dies with the shim.
func supervise(bwrap string, args []string) (int, error) {
	if err := DieWith(os.Getppid()); err != nil {
		return 0, err
	}
	pid, err := syscall.ForkExec(bwrap, append([]string{bwrap}, args...), &syscall.ProcAttr{
		Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL},
	})
	if err != nil {
		return 0, err
	}
	var status unix.WaitStatus
	if _, err := unix.Wait4(pid, &status, 0, nil); err != nil {
		return 0, err
	}
	if status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return status.ExitStatus(), nil
}
