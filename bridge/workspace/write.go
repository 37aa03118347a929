package workspace

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"

	"golang.org/x/sys/unix"

	"codexbridge/bridge/system"
)

// Write puts content at name, in place of any file or link there, and makes the
// folders above it. Once it has returned nil the file is on disk; after an error
// or a crash the old one is untouched. A perm of 0 keeps the old file's.
func (r *Root) Write(name string, content io.Reader, perm fs.FileMode) error {
	return r.write(name, name, content, perm, func(d *draft) error { return r.land(name, 0, d.place) })
}

// Save is Write for a person's edit, which OnEdit's observers are told of.
func (r *Root) Save(name string, content []byte) error {
	return r.write(name, name, bytes.NewReader(content), 0, func(d *draft) error { return r.edited(r.land(name, 0, d.place), name) })
}

// write fills a draft that is meant for name, and calls place while no other edit can land.
// If it will replace a file, that is named by replaces.
func (r *Root) write(name, replaces string, content io.Reader, perm fs.FileMode, place func(*draft) error) error {
	var credit int64
	if old, err := r.root.Lstat(replaces); err == nil && old.Mode().IsRegular() {
		perm, credit = cmp.Or(perm, old.Mode()), old.Size()
	}
	d := r.newDraft(cmp.Or(perm.Perm(), 0o644), true, credit)
	defer d.close()
	if err := d.fill(content); err != nil {
		return explain(name, err)
	}
	return r.WithoutEdits(func() error {
		if _, err := r.getCurrentName(); err != nil {
			return err
		}
		return place(d)
	})
}

// land makes the folders above a path, and has rename put something there, durably.
func (r *Root) land(to string, flags uint, rename func(in folder, name string, flags uint) error) error {
	if path.Base(to) == ".." {
		return badPath("%q is no path inside the workspace.", to)
	}
	if err := r.MkdirAll(path.Dir(to)); err != nil {
		return err
	}
	target, err := r.folder(path.Dir(to))
	if err != nil {
		return err
	}
	defer target.Close()
	if err := rename(target, path.Base(to), flags); errors.Is(err, unix.EINVAL) {
		return badPath("The system does not let that be put at %q.", to)
	} else if err != nil {
		return explain(to, err)
	}
	return target.Sync()
}

// move gives something a path that is free.
func (r *Root) move(from, to string) error {
	if path.Base(from) == ".." {
		return badPath("%q is no path inside the workspace.", from)
	}
	source, err := r.folder(path.Dir(from))
	if err != nil {
		return err
	}
	defer source.Close()
	return r.land(to, system.NoReplace, func(in folder, name string, flags uint) error {
		return system.Rename(source.fd, path.Base(from), in.fd, name, flags)
	})
}
