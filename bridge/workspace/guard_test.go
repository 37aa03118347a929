package workspace

import (
	"os"
	"path/filepath"
	"testing"
)

func TestHoldsWhatLiesInAWorkspaceByAnyName(t *testing.T) {
	f, outside := &Folders{Dir: t.TempDir()}, t.TempDir()
	if err := os.Symlink(f.Dir, filepath.Join(outside, "link")); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{f.Dir + "/a/.venv/bin": true, outside + "/link/a/bin": true, outside + "/bin": false, f.Dir + "2": false} {
		if f.Holds(path) != want {
			t.Errorf("Holds(%s) = %t", path, !want)
		}
	}
}
