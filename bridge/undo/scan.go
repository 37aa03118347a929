package undo

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
	"codexbridge/bridge/workspace"
)

// toolFolders are not looked into: they are vast, and their tools can remake them or keep their own history.
var toolFolders = []string{".git", "node_modules", ".venv", "__pycache__"}

// A difference is a path whose entry in the index is out of date.
type difference struct {
	path     string
	old, now entry
	at       int64 // it came about no later than this
	written  int64 // the modification time, if the ledger has never seen this content
	foreign  bool  // a new file of another user than the commands'
	hidden   bool  // in a folder that could not be read, so it may be of any age
}

// closed is the print of a folder that could not be read.
const closed = "closed"

// A scan compares a workspace with its index, and reads no file.
type scan struct {
	tx      store.Tx
	watch   *workspace.Watch // is given each folder before that is listed
	user    uint32           // of the commands, unless it is the bridge's own
	limit   int
	entries int
	seen    []sighting // of the folder at hand, and reused for the next
	found   []difference
	prints  map[string]string // those that differ; empty for one to be dropped
}

// describe returns all of an entry that is known without reading.
func describe(name string, stat *unix.Stat_t) entry {
	e := entry{version{Perm: fs.FileMode(stat.Mode).Perm(), Size: stat.Size, Time: stat.Mtim.Nano()}, stamp{stat.Ino, stat.Ctim.Nano()}}
	switch format := stat.Mode & unix.S_IFMT; {
	case format == unix.S_IFREG:
		e.Kind = file
	case format == unix.S_IFLNK:
		e.Kind = link
	case format != unix.S_IFDIR:
		e.version = version{Kind: special, Omitted: notContent}
	case slices.Contains(toolFolders, name):
		e.version = version{Kind: folder, Omitted: tooling, Time: e.Time}
	default:
		e = entry{version{Kind: folder, Perm: e.Perm}, stamp{Inode: stat.Ino}}
	}
	return e
}

func (e entry) walked() bool { return e.Kind == folder && e.Omitted == "" }

// matches reports whether the index's entry still describes what has been seen.
func (e entry) matches(seen entry) bool {
	if seen.Kind == file || seen.Kind == link {
		return e.stamp == seen.stamp && e.Kind == seen.Kind && e.Size == seen.Size && e.Perm == seen.Perm
	}
	return e == seen
}

type sighting struct {
	name string
	entry
	at    int64
	owner uint32
}

// walk scans a folder and closes it. Renaming a folder leaves the stamps below
// it alone, so arrived is when this one or one above took its place, if that is news.
func (s *scan) walk(dir workspace.Strict, name string, arrived int64) error {
	defer dir.Close()
	s.watch.Add(dir, ".")
	seen, digest, err := s.list(dir, name)
	if err != nil {
		return s.passOver(name, err)
	}
	known, _, err := prints.Get(s.tx, name)
	if err != nil {
		return err
	}
	first, fresh := len(s.found), map[string]bool(nil)
	if known != digest {
		s.prints[name] = digest
		self, _ := dir.Stat(".")
		if fresh, err = s.compare(name, seen, arrived, self.Ctim.Nano()); err != nil {
			return err
		}
	}
	for _, e := range slices.Clone(slices.DeleteFunc(seen, func(e sighting) bool { return !e.walked() })) {
		since := arrived
		if fresh[e.name] {
			since = max(arrived, e.at)
		}
		child, err := dir.Child(e.name)
		if err == nil {
			err = s.walk(child, path.Join(name, e.name), since)
		} else {
			err = s.passOver(path.Join(name, e.name), err)
		}
		if err != nil {
			return err
		}
	}
	for i := first; known == closed && i < len(s.found); i++ {
		s.found[i].hidden = true
	}
	return nil
}

// passOver lets the index keep what it has of a folder, until that can be read or is seen to be gone.
func (s *scan) passOver(name string, cause error) error {
	if replaced(cause) {
		return nil
	} else if !errors.Is(cause, fs.ErrPermission) {
		return cause
	}
	known, _, err := prints.Get(s.tx, name)
	if known != closed {
		s.prints[name] = closed
	}
	return err
}

// replaced reports whether err means that a path is no longer what it was a moment ago.
func replaced(err error) bool {
	p, _ := errors.AsType[*problem.Problem](err)
	return p != nil && p.Code == "not_a_file" || slices.ContainsFunc([]error{unix.ENOENT, unix.ENOTDIR, unix.ELOOP, unix.EINVAL, unix.ENXIO},
		func(cause error) bool { return errors.Is(err, cause) })
}

// list returns a folder's entries and their digest, which spares reading the index of one that has not changed.
func (s *scan) list(dir workspace.Strict, name string) (seen []sighting, digest string, err error) {
	names, err := dir.Names()
	if err != nil {
		return nil, "", err
	}
	if name == "." { // only a person can write these, and Codex's sandbox makes and removes them as it goes
		names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(protected, name) })
	}
	if s.entries += len(names); s.entries > s.limit {
		return nil, "", problem.New(problem.TooLarge, "too_many_files", "The workspace holds more than %d files and folders.", s.limit)
	}
	if len(name) >= unix.PathMax {
		return nil, "", problem.New(problem.TooLarge, "too_deep", "The workspace holds a path of more than %d bytes.", unix.PathMax)
	}
	hash, line := sha256.New(), []byte(nil)
	seen = slices.Grow(s.seen[:0], len(names))
	s.seen = seen
	for _, name := range names {
		stat, err := dir.Stat(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, "", err
		}
		e := describe(name, &stat)
		if e.Omitted == tooling {
			s.watch.Add(dir, name)
		} else if e.Kind == file && stat.Nlink > 1 {
			s.watch.Close() // which would not hear of a write under its other name
		}
		seen, line = append(seen, sighting{name, e, stat.Ctim.Nano(), stat.Uid}), append(append(line[:0], name...), 0)
		for _, n := range [...]uint64{e.Inode, uint64(e.Changed), uint64(e.Size), uint64(stat.Mode)} {
			line = binary.LittleEndian.AppendUint64(line, n)
		}
		hash.Write(line)
	}
	return seen, base64.RawURLEncoding.EncodeToString(hash.Sum(nil)[:18]), nil
}

var protected = workspace.Protected()

// compare notes how a folder differs from its index, and returns which of its entries are other inodes than before.
func (s *scan) compare(dir string, seen []sighting, arrived, changed int64) (fresh map[string]bool, err error) {
	indexed := map[string]entry{}
	err = files.Each(s.tx, dir+"\x00", "", func(key string, e entry) error {
		indexed[key[len(dir)+1:]] = e
		return nil
	})
	fresh = map[string]bool{}
	for _, e := range seen {
		old := indexed[e.name]
		delete(indexed, e.name)
		if err == nil && (!old.matches(e.entry) || old.Omitted == lowDisk || old.Omitted == noRoom) {
			fresh[e.name] = old.Inode != e.Inode || old.Kind != e.Kind
			foreign := fresh[e.name] && s.user != 0 && e.owner != s.user
			err = s.note(difference{path: path.Join(dir, e.name), old: old, now: e.entry, at: max(arrived, e.at), foreign: foreign})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(indexed)) {
		if err == nil {
			err = s.note(difference{path: path.Join(dir, name), old: indexed[name], at: max(arrived, changed)})
		}
	}
	return fresh, err
}

// note adds a difference, and if a folder has gone with it, all that it held.
func (s *scan) note(d difference) error {
	if s.found = append(s.found, d); !d.old.walked() || d.now.walked() {
		return nil
	}
	s.prints[d.path] = ""
	return below(s.tx, d.path, func(name string, e entry) error {
		if s.found = append(s.found, difference{path: name, old: e, at: d.at}); e.walked() {
			s.prints[name] = ""
		}
		return nil
	})
}
