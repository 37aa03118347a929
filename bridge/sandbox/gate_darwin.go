package sandbox

import "errors"

// OpenGate is described in gate_linux.go. On macOS no shim runs before a command.
func (User) OpenGate(string, func([]string) func()) (func(), error) {
	return nil, errors.ErrUnsupported
}
