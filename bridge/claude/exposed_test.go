package claude

import (
	"slices"
	"strings"
	"testing"
)

func TestNoProgramComesFromAWorkspace(t *testing.T) {
	p := &Program{Command: "/bin/sh", Exposed: func(path string) bool { return strings.HasPrefix(path, "/project") || path == "/bin/sh" }}
	if env := p.environment([]string{"PATH=/project/.venv/bin:bin:/usr/bin"}); !slices.Contains(env, "PATH=/usr/bin") {
		t.Errorf("the environment is %q", env)
	}
	if _, err := p.Locate(); err == nil || !strings.Contains(err.Error(), "workspace") {
		t.Errorf("got %v", err)
	}
}
