package codex

import (
	"context"
	"fmt"
	"strings"
)

// exec is a sandbox.Exec.
func (s *Session) exec(ctx context.Context, workspace string, writable bool, argv []string) ([]byte, error) {
	profile := ProfileObserve
	if writable {
		profile = ProfileEdit
	}
	var reply struct {
		ExitCode       int
		Stdout, Stderr string
	}
	err := s.call(ctx, "command/exec", table{"command": argv, "cwd": workspace, "permissionProfile": profile, "timeoutMs": startTimeout.Milliseconds()}, &reply)
	if err == nil && reply.ExitCode != 0 {
		err = fmt.Errorf("exit status %d: %s", reply.ExitCode, strings.TrimSpace(reply.Stderr))
	}
	return []byte(reply.Stdout), err
}
