package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/sandbox"
)

const (
	// MaxStorage is how much all workspaces may hold before the bridge adds no more.
	MaxStorage = 10 << 30
	// recount is how long a count of the storage is believed. Commands write too, unseen.
	recount = time.Minute
)

var (
	errStorage = problem.New(problem.TooLarge, "storage_full", "The workspaces may hold %d GiB in all. Delete files that you no longer need, then try again.", MaxStorage>>30)
	errReserve = problem.New(problem.Unavailable, problem.DiskFull.Code, "The disk is nearly full, so nothing was written. Free some space, for example by emptying the trash, then try again.")
)

// WorkspaceSize is what a workspace holds.
type WorkspaceSize struct {
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
}

// Size counts a workspace's regular files. A project's are not the bridge's to count, or to limit.
func (f *Folders) Size(name string) (size WorkspaceSize, err error) {
	if f.project(name) != "" {
		return size, nil
	}
	root, err := f.Open(name)
	if err != nil {
		return size, err
	}
	defer root.Close()
	err = root.Walk(".", func(node Node) error {
		if !node.Type.IsRegular() {
			return nil
		}
		if stat, err := node.Stat(); err == nil {
			size.Files++
			size.Bytes += min(stat.Size, stat.Blocks*512) // a hole takes no room
		}
		return nil
	})
	return size, err
}

// storage is the running count of all workspaces' bytes.
type storage struct {
	mu      sync.Mutex
	limit   int64 // MaxStorage, unless set
	counted time.Time
	stored  int64
	drafted int64
}

// admit makes sure that there is room for more bytes under dir, of which credit replace others.
func (f *Folders) admit(dir string, more, credit int64) error {
	// The draft is made in f.Dir, wherever dir is and even if it has been renamed.
	if min(sandbox.DiskRoom(dir), sandbox.DiskRoom(f.Dir)) < more {
		return errReserve
	}
	if f.outside(dir) {
		return nil
	}
	s := &f.storage
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.limit == 0 {
		s.limit = MaxStorage
	}
	fits := func() bool { return s.stored+s.drafted+more-credit <= s.limit }
	if more <= credit || fits() && time.Since(s.counted) < recount {
		return nil
	}
	list, err := f.List()
	if err != nil {
		return err
	}
	s.stored, s.counted = 0, time.Now()
	for _, each := range list {
		size, _ := f.Size(each.Name) // one that cannot be read must not stop writes to the others
		s.stored += size.Bytes
	}
	if !fits() {
		return errStorage
	}
	return nil
}

// An allowance is one draft's share of the storage.
type allowance struct {
	folders *Folders
	dir     string
	credit  int64 // the size of the file that the draft replaces
	taken   int64
}

func (a *allowance) take(n int64) error {
	if n == 0 {
		return nil
	}
	if err := a.folders.admit(a.dir, n, max(a.credit-a.taken, 0)); err != nil {
		return err
	}
	s := &a.folders.storage
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drafted -= a.growth()
	a.taken += n
	s.drafted += a.growth()
	return nil
}

func (a *allowance) growth() int64 { return max(a.taken-a.credit, 0) }

func (a *allowance) settle(kept bool) {
	s := &a.folders.storage
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.drafted -= a.growth(); kept {
		s.stored += a.growth()
	}
}

// Sweep removes what a crash has left: drafts, and the remains of deleted workspaces.
func (f *Folders) Sweep() {
	f.changing.Lock()
	defer f.changing.Unlock()
	entries, _ := os.ReadDir(f.Dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), removalPrefix) || abandoned(entry.Name()) {
			removeTree(filepath.Join(f.Dir, entry.Name()))
		} else if root, err := f.Open(entry.Name()); err == nil {
			root.sweep()
			root.Close()
		}
	}
}

func abandoned(name string) bool { return strings.HasPrefix(name, draftPrefix) && !isDraft(name) }

// sweep looks only at the top. A copy that was cut short further down is listed, for a person to delete.
func (r *Root) sweep() {
	top, err := r.folder(".")
	if err != nil {
		return
	}
	defer top.Close()
	for names, _ := top.Readdirnames(256); len(names) > 0; names, _ = top.Readdirnames(256) {
		for _, name := range names {
			if abandoned(name) {
				r.root.RemoveAll(name)
			}
		}
	}
}
