package backup

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"codexbridge/bridge/store"
)

func TestNamedPipesAreRemovedBeforeABackupAndAtStop(t *testing.T) {
	keeper := &Keeper{Data: t.TempDir(), Config: t.TempDir()}
	must(t, os.Mkdir(keeper.Data+"/bridge", 0o700))
	db, err := store.Open(filepath.Join(keeper.Data, storeFile))
	must(t, err)
	defer db.Close()

	workspace := keeper.Config + "/workspaces/notes"
	must(t, os.MkdirAll(workspace+"/node_modules/latin1-\xe9", 0o755))
	outside := t.TempDir()
	must(t, os.WriteFile(workspace+"/file", nil, 0o644))
	must(t, syscall.Mkfifo(outside+"/pipe", 0o644))
	must(t, os.Symlink(outside, workspace+"/link"))
	keptPaths := []string{workspace + "/file", workspace + "/link/pipe"}
	pipePaths := []string{workspace + "/pipe", workspace + "/node_modules/latin1-\xe9/pipe", keeper.Data + "/bridge/pipe"}

	for name, prepareBackup := range map[string]func() error{
		"Begin": func() error { return keeper.Begin(db, func(copyFiles func() error) error { return copyFiles() }) },
		"Close": keeper.Close,
	} {
		for _, path := range pipePaths {
			must(t, syscall.Mkfifo(path, 0o644))
		}
		must(t, prepareBackup())
		for _, path := range pipePaths {
			if _, err := os.Lstat(path); !os.IsNotExist(err) {
				t.Fatalf("%s left the pipe %q: %v", name, path, err)
			}
		}
		for _, path := range keptPaths {
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s removed %s: %v", name, path, err)
			}
		}
	}
}
