package sandbox

import (
	"os"
	"path/filepath"
	"strings"
)

// Grants are how one workspace's sandboxes differ from the usual, which is the zero value.
type Grants struct {
	Network bool
	LockGit bool   // .git is read-only
	Folders string // more to read, listed as in PATH so that Grants can be compared
}

// Readable returns the folders, and with the network the file that names the
// resolvers, which is often a link out of /etc.
func (g Grants) Readable() []string {
	paths := filepath.SplitList(g.Folders)
	if !g.Network {
		return paths
	}
	if resolvers, err := filepath.EvalSymlinks("/etc/resolv.conf"); err == nil && !strings.HasPrefix(resolvers, "/etc/") {
		paths = append(paths, resolvers)
	}
	return paths
}

// PathWith is Path with the granted folders' programs before the system's.
func (s *Sandbox) PathWith(g Grants) string {
	path := s.ShimDir
	for _, folder := range filepath.SplitList(g.Folders) {
		if filepath.Base(folder) != "bin" {
			folder += "/bin"
		}
		path += ":" + folder
	}
	return path + strings.TrimPrefix(s.Path(), s.ShimDir)
}

// mounts gives a cell what Codex gives its commands.
func (g Grants) mounts(workspace string) (mounts []Mount) {
	for _, path := range g.Readable() {
		mounts = append(mounts, Mount{From: path, Optional: true})
	}
	if git := filepath.Join(workspace, ".git"); g.LockGit {
		if info, err := os.Lstat(git); err == nil && info.Mode()&os.ModeSymlink == 0 { // a mount would show a link's target
			mounts = append(mounts, Mount{From: git, Optional: true})
		}
	}
	return mounts
}
