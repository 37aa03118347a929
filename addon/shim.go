package addon

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// prepareShimDirectory creates the directory of the bwrap shim and returns its real path.
// Codex ignores a bwrap that its own user can modify if it lies in a Git checkout, as
// the data directory does in a home directory under version control. The shim
// then goes into runDirectory.
func (s site) prepareShimDirectory(runDirectory string) (string, error) {
	directory, err := folder(0o755, s.shim)
	if err != nil {
		return "", err
	}
	codexRunsAsOwner := s.user == 0
	if codexRunsAsOwner && isInGitCheckout(directory) {
		return folder(0o755, runDirectory, "shim")
	}
	return directory, nil
}

// isInGitCheckout applies Codex's rule, by which a .git that cannot be read counts too.
func isInGitCheckout(directory string) bool {
	// For a worktree, whose .git is a file, the error is ENOTDIR.
	if _, err := os.Stat(filepath.Join(directory, ".git", "HEAD")); !errors.Is(err, fs.ErrNotExist) {
		return true
	}
	parent := filepath.Dir(directory)
	return parent != directory && isInGitCheckout(parent)
}
