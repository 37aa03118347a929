package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
)

// removeNamedPipes deletes the named pipes below directory, following no link.
// The Supervisor stores a pipe in a backup, and then fails to restore that backup.
// A pipe holds no data on disk, and a process that has it open keeps it.
func removeNamedPipes(directory string) error {
	root, err := os.OpenRoot(directory)
	if err != nil {
		return fmt.Errorf("search for named pipes: %w", err)
	}
	defer root.Close()
	removeNamedPipesIn(root)
	return nil
}

// removeNamedPipesIn logs a failure and continues, since commands may be changing the tree.
// It does not use fs.WalkDir, which refuses names that are not UTF-8.
func removeNamedPipesIn(root *os.Root) {
	entries, err := fs.ReadDir(root.FS(), ".")
	logPipeError(root, err)
	for _, entry := range entries {
		switch entry.Type() {
		case fs.ModeNamedPipe:
			logPipeError(root, root.Remove(entry.Name()))
		case fs.ModeDir:
			child, err := root.OpenRoot(entry.Name())
			if err != nil {
				logPipeError(root, err)
				continue
			}
			removeNamedPipesIn(child)
			child.Close()
		}
	}
}

func logPipeError(root *os.Root, err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		slog.Warn("could not remove the named pipes that a restore fails on", "directory", root.Name(), "cause", err)
	}
}
