package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"codexbridge/bridge/problem"
)

// Desktop says which of a computer's folders can be projects, or be shown to commands.
type Desktop struct {
	Home     string
	Private  []string // no such folder holds one of these, or lies in one
	Programs []string // they run unconfined, so no project holds one
	Attached bool     // commands run in another server's sandbox
	Unpaired bool     // whoever reaches the bridge's port has full use of it
}

// live are the folders through which a command would reach processes, devices and services.
var live = []string{"/proc", "/sys", "/dev", "/run/user", "/run/dbus", "/run/systemd", "/tmp/.X11-unix"}

func badFolder(format string, args ...any) error {
	return problem.New(problem.Invalid, "bad_folder", format, args...)
}

// locate returns the real path of a folder as a person has typed or pasted it.
func (d *Desktop) locate(typed string) (string, error) {
	path := strings.TrimSpace(typed)
	if n := len(path); n > 2 && path[0] == path[n-1] && strings.ContainsRune(`"'`, rune(path[0])) {
		path = path[1 : n-1]
	}
	if d.Home != "" && (path == "~" || strings.HasPrefix(path, "~/")) {
		path = d.Home + path[1:]
	}
	if len(path) > maxPath || !filepath.IsAbs(path) {
		return "", badFolder("Give a folder's full path, such as ~/code/app or /opt/go.")
	}
	real, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", badFolder("There is no folder %q on the computer that runs the bridge.", path)
	}
	if err == nil {
		var dir *os.File
		if dir, err = os.OpenFile(real, os.O_RDONLY|syscall.O_DIRECTORY, 0); err == nil {
			dir.Close()
		}
	}
	switch {
	case err != nil:
		errno, _ := errors.AsType[syscall.Errno](err)
		return "", badFolder("%q cannot be opened as a folder: %v.", path, errno)
	case !utf8.ValidString(real) || strings.ContainsFunc(real, unicode.IsControl):
		return "", badFolder("The path %q is not UTF-8 or contains a control character.", real)
	}
	return real, nil
}

// holds reports whether path is the folder or lies in it. It goes by identity
// too, for a disk that ignores case and a folder that is mounted twice.
func holds(folder, path string) bool {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	outer, _ := os.Stat(folder)
	for ; filepath.IsAbs(path); path = filepath.Dir(path) {
		if info, _ := os.Stat(path); path == folder || os.SameFile(outer, info) {
			return true
		} else if path == "/" {
			break
		}
	}
	return false
}

func overlap(a, b string) bool { return holds(a, b) || holds(b, a) }

// vet refuses a folder that no command may see.
func (f *Folders) vet(folder string) error {
	for _, wide := range []string{f.Desktop.Home, "/tmp", "/etc"} {
		if holds(folder, wide) {
			return badFolder("%s holds too much: all of %s. Choose a folder further in.", folder, wide)
		}
	}
	for _, private := range slices.Concat(f.Desktop.Private, live, []string{f.Dir}) {
		if overlap(folder, private) {
			return badFolder("That would expose %s, which no command may see. Choose another folder.", private)
		}
	}
	return nil
}

func (f *Folders) vetProject(folder string, others map[string]string) error {
	if err := f.vet(folder); err != nil {
		return err
	}
	for path, name := range others {
		if overlap(folder, path) { // commands in the outer one could swap the inner one for a link
			return badFolder("One project cannot lie in another, as with %s and %s, the workspace %q.", folder, path, name)
		}
	}
	if f.Desktop.Attached { // the rest is for the bridge's own sandbox, and holds up no other workspace
		return nil
	}
	for _, program := range f.Desktop.Programs {
		if overlap(folder, program) {
			return badFolder("%s would let commands replace %s, which runs outside the sandbox. Install that elsewhere, or choose another folder.", folder, program)
		}
	}
	if user := int(f.User); user != 0 && ownerOf(folder).uid != user {
		return badFolder("A bridge that is root runs commands as user %d, who does not own %s, and it never changes a project's owner. Start the bridge as the folder's owner.", user, folder)
	}
	return f.reachable(folder)
}

// vetReadable checks one more folder for a workspace, which is the project at own, if any.
func (f *Folders) vetReadable(folder, own string, projects map[string]string) error {
	if strings.ContainsAny(folder, `*?[]{}\:`) {
		return badFolder(`The sandbox would read %q as a pattern or a list. The path of a folder to read cannot hold any of * ? [ ] { } \ :`, folder)
	}
	if err := f.vet(folder); err != nil {
		return err
	}
	if own != "" && overlap(folder, own) {
		return badFolder("%s overlaps the project's own folder. Name one beside it.", folder)
	}
	for path, name := range projects {
		if path != folder && holds(path, folder) {
			return badFolder("%s lies in the workspace %q, whose commands could swap it for a link. Name all of %s instead.", folder, name, path)
		}
	}
	return f.reachable(folder)
}

// reachable refuses a folder to which the commands of a bridge that is root have no way.
func (f *Folders) reachable(folder string) error {
	for dir := folder; f.User != 0 && dir != "/"; dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.Mode()&0o001 == 0 && ownerOf(dir).uid != int(f.User) {
			return badFolder("A bridge that is root runs commands as user %d, to whom %s is closed. Start the bridge as the folder's owner.", f.User, dir)
		}
	}
	return nil
}

// An owner is who gets what the bridge makes. With uid 0, that stays the bridge's.
type owner struct{ uid, gid int }

func ownerOf(path string) owner {
	info, err := os.Stat(path)
	if err != nil {
		return owner{}
	}
	stat := info.Sys().(*syscall.Stat_t)
	return owner{int(stat.Uid), int(stat.Gid)}
}
