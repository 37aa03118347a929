package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/system"
)

// MaxUpload is the size of the largest file that a person can add.
const MaxUpload = 100 << 20

var (
	errLarge = problem.New(problem.TooLarge, "too_large", "An uploaded file holds up to %d MiB.", MaxUpload>>20)
	errCut   = problem.New(problem.Invalid, "incomplete", "The file did not arrive as it was announced, so nothing was written. Try again.")
)

// OnEdit has observe called just after a person has uploaded, saved, made,
// renamed or deleted something. A folder's path stands for all below it, and a
// rename gives both paths. It must not block, since no file is placed meanwhile.
// Call OnEdit before anything runs.
func (f *Folders) OnEdit(observe func(workspace, path string)) {
	f.observers = append(f.observers, observe)
}

// WithoutEdits runs do while no upload, save, rename or deletion of a person's can land.
func (r *Root) WithoutEdits(do func() error) error {
	r.folders.placing.Lock()
	defer r.folders.placing.Unlock()
	return do()
}

// AwaitEdits returns once OnEdit's observers know of every edit that can be seen so far.
func (f *Folders) AwaitEdits() {
	f.placing.Lock()
	defer f.placing.Unlock()
}

// edited passes on the outcome of a change, and reports it if it was made. The caller holds placing.
func (r *Root) edited(err error, names ...string) error {
	if err != nil {
		return err
	}
	workspaceName, err := r.getCurrentName()
	if err != nil {
		return err
	}
	for _, observe := range r.folders.observers {
		for _, name := range names {
			observe(workspaceName, name)
		}
	}
	return nil
}

// An Arrival announces a file.
type Arrival struct {
	Path     string
	Size     int64  // negative if it is not known
	Existing string // what to do if the name is taken: Replace, KeepBoth, or by default refuse
}

// What an Arrival can do about a name that is taken.
const (
	Replace  = "replace"
	KeepBoth = "keep"
)

// Expect returns the path for an arrival, or why it would be refused.
func (r *Root) Expect(in Arrival) (string, error) {
	name, err := r.newName(in.Path)
	switch {
	case err != nil:
		return "", err
	case in.Existing != "" && in.Existing != Replace && in.Existing != KeepBoth:
		return "", problem.New(problem.Invalid, "bad_existing", "For a name that is taken, the choices are %s and %s.", Replace, KeepBoth)
	case in.Size > MaxUpload:
		return "", errLarge
	}
	var credit int64
	switch old, err := r.Lstat(name); {
	case errors.Is(err, fs.ErrNotExist), err == nil && in.Existing == KeepBoth:
	case err != nil:
		return "", err
	case old.IsDir():
		return "", explain(name, syscall.EISDIR)
	case in.Existing == Replace:
		credit = old.Size()
	default:
		return "", explain(name, syscall.EEXIST)
	}
	return name, r.folders.admit(r.Dir(), max(in.Size, 0), credit)
}

// Upload adds a file, with the folders above it, once all of it has arrived.
func (r *Root) Upload(in Arrival, content io.Reader) (FileEntry, error) {
	name, err := r.Expect(in)
	if err != nil {
		return FileEntry{}, err
	}
	body := &measured{Reader: content, announced: in.Size}
	var entry FileEntry
	old := ""
	if in.Existing == Replace {
		old = name
	}
	err = r.write(name, old, body, 0, func(d *draft) error {
		info, err := d.file.Stat()
		if err != nil {
			return err
		}
		entry = entryOf(name, info.Mode(), info.Size(), info.ModTime())
		if in.Existing == Replace {
			return r.edited(r.land(name, 0, d.place), name)
		}
		for n := 2; ; n++ {
			if err := r.land(entry.Path, system.NoReplace, d.place); in.Existing != KeepBoth || !errors.Is(err, fs.ErrExist) {
				return r.edited(err, entry.Path)
			}
			entry.Path = numbered(name, n)
		}
	})
	return entry, err
}

// numbered turns a/b.txt into a/b (2).txt.
func numbered(name string, n int) string {
	ext := path.Ext(strings.TrimLeft(path.Base(name), "."))
	return fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, ext), n, ext)
}

// measured holds a body to its size. Ingress passes on no length, so one that is cut short can look whole.
type measured struct {
	io.Reader
	announced, read int64
}

func (m *measured) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	switch m.read += int64(n); {
	case m.read > MaxUpload:
		return 0, errLarge
	case err != nil && err != io.EOF, m.announced >= 0 && (m.read > m.announced || err != nil && m.read < m.announced):
		return 0, errCut
	}
	return n, err
}

// newName checks a path that a person wants to give to something.
func (r *Root) newName(typed string) (string, error) {
	name, err := Clean(typed)
	if err != nil {
		return "", err
	}
	switch {
	case name == ".":
		return "", badPath("A file or folder needs a name.")
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return "", badPath("A name must be text, with no line break or other control character.")
	case strings.Contains("/"+name, "/"+draftPrefix):
		return "", badPath("Names that begin with %s are reserved.", draftPrefix)
	}
	for part := range strings.SplitSeq(name, "/") {
		if len(part) > 255 {
			return "", explain(name, syscall.ENAMETOOLONG)
		}
	}
	// A Mac spells é as two characters, which nobody would type or tell apart from the one.
	dir, base := path.Split(name)
	if _, err := r.root.Lstat(name); err != nil {
		name = dir + norm.NFC.String(base)
	}
	return name, nil
}

// MakeFolder makes a folder under a name that is free.
func (r *Root) MakeFolder(typed string) (string, error) {
	name, err := r.newName(typed)
	if err != nil {
		return "", err
	}
	if _, err := r.root.Lstat(name); err == nil {
		return "", explain(name, syscall.EEXIST)
	}
	if err := r.folders.admit(r.Dir(), 0, 0); err != nil {
		return "", err
	}
	return name, r.WithoutEdits(func() error { return r.edited(r.MkdirAll(name), name) })
}

// IsDirectoryPath reports whether a path can only name a directory, as "archive/" and "." do.
func IsDirectoryPath(typed string) bool {
	return strings.HasSuffix(typed, "/") || path.Base(typed) == "." && typed != ""
}

// Rename renames or moves something to a path that is free, and returns that path.
// If typed names a directory (see IsDirectoryPath), from moves into it and keeps its base name.
func (r *Root) Rename(from, typed string) (string, error) {
	if IsDirectoryPath(typed) {
		typed += "/" + path.Base(from)
	}
	to, err := r.newName(typed)
	if err != nil || to == from {
		return to, err
	}
	if _, err := r.Lstat(from); err != nil {
		return "", err
	}
	if from == "." || strings.HasPrefix(to, from+"/") {
		return "", badPath("%q cannot be moved into itself.", from)
	}
	return to, r.WithoutEdits(func() error { return r.edited(r.move(from, to), from, to) })
}

// Delete permanently removes a file, a link, or a folder with all in it.
func (r *Root) Delete(name string) error {
	if name == "." {
		return badPath("Name what is to be deleted.")
	}
	if _, err := r.Lstat(name); err != nil {
		return err
	}
	return r.WithoutEdits(func() error {
		// Before, since a large folder takes long; and after, even if it has gone only in part.
		r.edited(nil, name)
		defer r.edited(nil, name)
		return explain(name, r.root.RemoveAll(name))
	})
}
