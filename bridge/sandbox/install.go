package sandbox

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"codexbridge/bridge/sandbox/shim"
)

// Install fills ShimDir for the Codex binary at codex. It uses the system's
// bubblewrap, or else the one that Codex bundles, and writes only what differs.
func (s *Sandbox) Install(codex string) error {
	exclusive.Lock()
	defer exclusive.Unlock()
	if err := os.MkdirAll(s.ShimDir, 0o755); err != nil {
		return err
	}
	if err := setMode(s.ShimDir, 0o755); err != nil {
		return err
	}
	bwrap, err := exec.LookPath("bwrap")
	if err != nil || filepath.Dir(bwrap) == s.ShimDir {
		bwrap = filepath.Join(filepath.Dir(codex), "..", "codex-resources", "bwrap")
	}
	for name, target := range map[string]string{shim.RealName: bwrap, probeName: shim.Name, outletName: shim.Name, "apply_patch": codex} {
		if err := setLink(filepath.Join(s.ShimDir, name), target); err != nil {
			return err
		}
	}
	return installSelf(filepath.Join(s.ShimDir, shim.Name))
}

func setLink(path, target string) error {
	if current, _ := os.Readlink(path); current == target {
		return nil
	}
	os.Remove(path)
	return os.Symlink(target, path)
}

// setMode undoes a strict umask, which would shut Codex's user out.
func setMode(path string, mode os.FileMode) error {
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() == mode {
		return err
	}
	return os.Chmod(path, mode)
}

// installSelf puts the running binary at path, as a hard link or a copy:
// Codex passes over a bwrap that is a symbolic link, without a word.
func installSelf(path string) error {
	want, err := os.Stat(self)
	if err != nil {
		return err
	}
	if have, err := os.Lstat(path); err == nil && have.Size() == want.Size() && have.ModTime().Equal(want.ModTime()) {
		return nil
	}
	os.Remove(path)
	if binary, err := os.Executable(); err == nil && want.Mode().Perm() == 0o755 && os.Link(binary, path) == nil {
		return nil
	}
	from, err := os.Open(self)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.Create(path)
	if err != nil {
		return err
	}
	defer to.Close()
	if _, err := io.Copy(to, from); err != nil {
		return err
	}
	if err := to.Chmod(0o755); err != nil {
		return err
	}
	if err := to.Sync(); err != nil {
		return err
	}
	return os.Chtimes(path, time.Time{}, want.ModTime()) // last: it marks the copy as whole
}
