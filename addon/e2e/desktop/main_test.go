//go:build system

package desktop

import (
	"os"
	"path/filepath"
	"testing"

	"codexbridge/addon/e2e/rig"
)

var programs rig.Programs

func TestMain(m *testing.M) {
	rig.Main(func(t rig.T) int {
		programs = rig.Build(t)
		return m.Run()
	})
}

// fetched returns the path of something that `make test-desktop` installs: from npm, or with bin/ in front from conda-forge.
func fetched(t *testing.T, name string) string {
	t.Helper()
	cache, _ := os.UserCacheDir()
	path, _ := filepath.Abs(filepath.Join("counterpart/node_modules", name))
	if filepath.Dir(name) == "bin" {
		path = filepath.Join(cache, "codex-bridge/desktop", name)
	}
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%s is missing: run `make test-desktop`", path)
	}
	return path
}
