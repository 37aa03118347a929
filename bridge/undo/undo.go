// Package undo records which files each turn changed, and takes that back.
//
// Each workspace has a ledger: an index of its files as they were last seen,
// their saved contents, and each turn's changes. A sweep compares the workspace
// with the index by time stamps, reads only what differs, and lays each change
// to the turns that could have made it. One runs before a turn that may write.
// If anything has been written since, one runs before and after each of its commands and
// patches, which wait for it, so that another's edit is saved before the turn builds on it.
//
// Undo never takes back silently what may be another's work, and whatever it
// overwrites, Redo brings back. It follows no link and runs no program.
package undo

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"codexbridge/bridge/workspace"
)

// limits bound one workspace's ledger.
type limits struct {
	file    int64 // the largest that is saved
	small   int64 // files up to this size may fill all of index, and larger ones half
	index   int64 // bytes of the workspace's present files
	entries int   // files and folders
	turns   int
	history int64 // bytes of those turns' files; the latest turn is kept whatever its size
	garbage int64 // bytes that may have fallen out of use before they are looked for

	glance time.Duration // between a turn's looks at its watch, while it does no work
}

var standard = limits{file: 16 << 20, small: 256 << 10, index: 512 << 20, entries: 100_000, turns: 100, history: 256 << 20, garbage: 32 << 20, glance: lag / 2}

// Shells are the terminals, in which a person can write beside a turn.
type Shells interface {
	// OpenIn reports whether one is open in the workspace. It does not block.
	OpenIn(workspace string) bool
	// Stirred reports whether one may have written there since this was last asked.
	Stirred(workspace string) bool
}

// History holds the ledgers of all workspaces.
type History struct {
	Shells Shells // nil if there are none
	// Restored, if set, is called when Undo or Redo has changed files.
	Restored func()

	dir        string
	workspaces *workspace.Folders
	limits     limits
	spaces     sync.Map // of *space, by the workspace's name

	// gateVerified is set once a shim has connected to a gate. Until then, the absence of sandboxes at a gate proves nothing.
	gateVerified atomic.Bool
}

// New returns the history that is kept in dir, and has it follow the workspaces.
func New(dir string, workspaces *workspace.Folders) *History {
	h := &History{dir: dir, workspaces: workspaces, limits: standard}
	workspaces.OnEdit(func(name, path string) { h.space(name).edited(h.landings(name, path)...) })
	workspaces.Depend(workspace.Dependent{Moved: h.moved})
	return h
}

// landings returns a person's path as a sweep knows it too, if a folder on it is a link.
func (h *History) landings(name, path string) []string {
	paths := []string{path}
	top, _ := filepath.EvalSymlinks(filepath.Join(h.workspaces.Dir, name)) // a project is a link itself
	for _, dir := range workspace.Landings(top, filepath.Dir(path)) {
		paths = append(paths, filepath.Join(dir, filepath.Base(path)))
	}
	return slices.Compact(paths)
}

// A space is one workspace's part of the history.
type space struct {
	*History
	name string

	disk sync.Mutex // held while the ledger is open, and guards these
	// Whether a terminal may have written before the present sweep began, and since.
	// What it writes behind a sweep is found only by the next.
	typedBefore, typedSince bool

	gateMu        sync.Mutex // held while the gate is opened or closed
	gateTurnCount int
	closeGate     func()
	launchSweeps  sync.WaitGroup

	mu sync.Mutex // never held for long
	pending
	sandboxes sandboxActivity
}

func (h *History) space(name string) *space {
	s, _ := h.spaces.LoadOrStore(name, &space{History: h, name: name})
	return s.(*space)
}

func (s *space) path(file string) string { return filepath.Join(s.dir, s.name, file) }

// stored returns the spaces that have a ledger.
func (h *History) stored() (spaces []*space) {
	entries, _ := os.ReadDir(h.dir) // there is none before the first turn
	for _, entry := range entries {
		spaces = append(spaces, h.space(entry.Name()))
	}
	return spaces
}

func (h *History) moved(from, to string) error {
	s := h.space(from)
	s.disk.Lock()
	defer s.disk.Unlock()
	if _, err := os.Lstat(s.path("")); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if to == "" {
		return os.RemoveAll(s.path(""))
	}
	target := h.space(to)
	target.disk.Lock()
	defer target.disk.Unlock()
	if err := os.RemoveAll(target.path("")); err != nil { // of a folder that was removed by other means
		return err
	}
	return os.Rename(s.path(""), target.path(""))
}
