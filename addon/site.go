package addon

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"codexbridge/bridge/backup"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/hass"
	"codexbridge/bridge/sandbox"
)

// A site is what differs between the places where the bridge runs.
type site struct {
	data       string
	workspaces string
	shim       string
	memory     string // a folder on a tmpfs
	user       sandbox.User
	apparmor   bool
	projects   bool             // any folder can be a workspace
	supervisor *hass.Supervisor // which also backs the folders up; nil outside Home Assistant
	greet      func(*app) error // tells people how to get in
}

// folder makes a folder and returns its real path. The sandbox's rules and
// Codex's list of untrusted workspaces both go by that.
func folder(mode os.FileMode, path ...string) (string, error) {
	dir, err := filepath.Abs(filepath.Join(path...))
	if err == nil {
		err = os.MkdirAll(dir, mode)
	}
	if err != nil {
		return "", err
	}
	return codex.RealPath(dir)
}

// prepare makes the folders that Codex works in. The caller holds the data
// folder, and removes places.Run when it is done.
func (s site) prepare(state string) (box *sandbox.Sandbox, places sandbox.Places, err error) {
	box, places.State = &sandbox.Sandbox{User: s.user, NeedAppArmor: s.apparmor}, state
	if places.CodexHome, err = folder(0o700, s.data, "codex"); err != nil {
		return nil, places, err
	}
	if places.Workspaces, err = folder(0o755, s.workspaces); err != nil {
		return nil, places, err
	}
	if s.user != 0 { // whatever the umask, Codex's user must pass through
		if err := os.Chmod(places.Workspaces, 0o755); err != nil {
			return nil, places, err
		}
	}
	for _, private := range []string{state, places.CodexHome} {
		if inside, _ := filepath.Rel(places.Workspaces, private); filepath.IsLocal(inside) {
			return nil, places, fmt.Errorf("%s must not lie inside the workspaces folder %s", private, places.Workspaces)
		}
	}
	memory, err := filepath.EvalSymlinks(s.memory)
	if err != nil {
		return nil, places, err
	}
	// The name is this data folder's, so that what a crash left can be found.
	prefix := fmt.Sprintf("codex-bridge-%08x-", crc32.ChecksumIEEE([]byte(state)))
	stale, _ := filepath.Glob(filepath.Join(memory, prefix+"*"))
	for _, dir := range stale {
		os.RemoveAll(dir)
	}
	if places.Run, err = os.MkdirTemp(memory, prefix); err != nil {
		return nil, places, err
	}
	box.ShimDir, err = s.prepareShimDirectory(places.Run)
	return box, places, err
}

// restore readies folders that the Supervisor may just have unpacked from a
// backup, with any owners. Codex's home and the workspaces are handed to Codex's
// user later, before each use, since they can be large.
func (s site) restore() (*backup.Keeper, error) {
	keeper := &backup.Keeper{Data: s.data, Config: filepath.Dir(s.workspaces), User: s.user}
	if err := keeper.Adopt(); err != nil {
		return nil, err
	}
	modes := map[string]os.FileMode{
		s.data: 0o755, filepath.Join(s.data, "bridge"): 0o700, filepath.Dir(s.workspaces): 0o755, s.workspaces: 0o755,
	}
	for dir, mode := range modes {
		// Other add-ons can write where the workspaces lie, and could leave a link there.
		if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
			return nil, &os.PathError{Op: "use", Path: dir, Err: errors.New("it is a link or a file, and must be a real folder")}
		}
		if err := errors.Join(os.MkdirAll(dir, mode), os.Lchown(dir, 0, 0), os.Chmod(dir, mode)); err != nil {
			return nil, err
		}
	}
	return keeper, keeper.End()
}
