package undo

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
	"codexbridge/bridge/workspace"
)

// A restorer does the writing of Undo and Redo.
type restorer struct {
	cursor
	tx   store.Tx
	pack pack
	sync bool
}

// run returns the steps that it took, which after an error are not all.
func (r *restorer) run(steps []step) (taken []step, err error) {
	if err := r.verify(steps); err != nil {
		return nil, err
	}
	var folders []step // whose permissions come last, since those may forbid the rest
	defer func() {
		for _, s := range slices.Backward(folders) {
			err = cmp.Or(err, r.at(s, false, func(dir workspace.Strict, name string) error { return dir.Chmod(name, s.to.Perm) }))
		}
		if !r.sync {
			err = cmp.Or(err, r.at(step{}, false, func(top workspace.Strict, _ string) error { return top.Flush() }))
		}
	}()
	var due []step
	for _, s := range steps {
		if s.alike(s.to) {
			taken = append(taken, s)
			continue
		}
		if due = append(due, s); s.found.walked() && s.found.Perm&0o700 != 0o700 {
			if err := r.at(s, false, func(dir workspace.Strict, name string) error { return dir.Chmod(name, s.found.Perm|0o700) }); err != nil {
				return taken, err
			}
		}
	}
	for _, s := range slices.Backward(due) {
		if s.to.Kind != absent {
			continue
		}
		// A folder stays if others have put files in it.
		if err := r.at(s, false, s.clear); err != nil && !errors.Is(err, unix.ENOTEMPTY) {
			return taken, err
		}
		taken = append(taken, s)
	}
	r.close() // its folder may be gone
	for _, s := range due {
		if s.to.Kind == absent {
			continue
		}
		if err := r.at(s, true, func(dir workspace.Strict, name string) error { return r.place(s, dir, name) }); err != nil {
			return taken, err
		}
		if taken = append(taken, s); s.to.Kind == folder {
			folders = append(folders, s)
		}
	}
	return taken, nil
}

// verify reads all that the steps will write, and all that taking them back
// would. Otherwise a moved file could be removed before its one copy proves damaged.
func (r *restorer) verify(steps []step) error {
	sound := map[string]bool{}
	for _, s := range steps {
		for _, v := range []version{s.to, s.found.version} {
			if sound[v.Sum] || s.alike(s.to) {
				continue
			}
			if _, err := r.pack.read(r.tx, v); err == errNotKept {
				return problem.New(problem.Conflict, "undo_stopped", "Nothing was changed, because the saved copy of %q is damaged.", s.path)
			} else if err != nil {
				return err
			}
			sound[v.Sum] = true
		}
	}
	return nil
}

var errMeanwhile = errors.New("it changed at that very moment")

// at runs do in the folder that holds the step's path. No upload can land between its check and its write.
func (r *restorer) at(s step, create bool, do func(dir workspace.Strict, name string) error) error {
	dir, name, err := r.open(s.path, create)
	if err == nil {
		err = r.root.WithoutEdits(func() error { return do(dir, name) })
	}
	if err == nil || errors.Is(err, unix.ENOTEMPTY) && s.to.Kind == absent {
		return err
	}
	code := "undo_stopped"
	if p, ok := errors.AsType[*problem.Problem](err); ok && p.Code == problem.DiskFull.Code {
		code = p.Code
	}
	return problem.New(problem.Conflict, code, "Stopped at %q: %s. No file is half-written, and trying again carries on from there.", s.path, strings.TrimSuffix(err.Error(), "."))
}

// check makes sure, at the last moment, that the path holds what the plan found there.
func (s step) check(dir workspace.Strict, name string) error {
	stat, err := dir.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && s.found.Kind == absent:
		return nil
	case err != nil:
		return err
	}
	// Removing one name of a file changes the stamp that its other names share, but not its content's time.
	seen := describe(name, &stat)
	if s.found.matches(seen) || s.found.walked() && seen.walked() || seen.Inode == s.found.Inode && seen.Size == s.found.Size && seen.Time <= s.found.Changed {
		return nil
	}
	return errMeanwhile
}

func (s step) clear(dir workspace.Strict, name string) error {
	if err := s.check(dir, name); err != nil {
		return err
	}
	return dir.Remove(name)
}

func (r *restorer) place(s step, dir workspace.Strict, name string) error {
	content, err := r.pack.read(r.tx, s.to)
	if err = cmp.Or(err, s.check(dir, name)); err == nil && s.found.Kind != absent && (s.found.Kind == folder) != (s.to.Kind == folder) {
		err = dir.Remove(name)
	}
	switch {
	case err != nil:
		return err
	case s.to.Kind == file:
		return dir.Write(name, content, s.to.Perm, r.sync)
	case s.to.Kind == link:
		return dir.Symlink(name, string(content))
	case s.found.Kind != folder:
		return dir.Mkdir(name)
	}
	return nil
}
