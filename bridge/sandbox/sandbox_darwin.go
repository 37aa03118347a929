package sandbox

import (
	"context"
	"errors"
	"net"
	"os/exec"
)

// On macOS nothing can be confined, and so nothing is started.
var errNoSandbox = errors.New("the sandbox needs Linux")

// Dispatch has no job to do.
func Dispatch() {}

// Command returns one that fails to start.
func (User) Command(context.Context, []string, string, ...string) *exec.Cmd {
	return &exec.Cmd{Err: errNoSandbox}
}

// StartWithOutlet fails.
func (*Sandbox) StartWithOutlet(context.Context, Cell, func(*exec.Cmd), ...string) (*exec.Cmd, net.Listener, error) {
	return nil, nil, errNoSandbox
}
