package workspace

import (
	"errors"
	"path"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// trustFor is how long it may take to notice a file whose owner was changed in place.
	trustFor = 10 * time.Minute
	// tick is the coarsest step of a file system's clock. A folder that has changed
	// more lately than that can change again under the same stamp.
	tick = 2 * time.Second
)

// A handover remembers the folders whose content already belongs to Codex's
// user. Whatever is put in a folder changes its stamp, so a turn pays for the
// number of folders and not of files.
type handover struct {
	mu     sync.Mutex
	since  time.Time
	stamps map[string]stamp
}

type stamp struct {
	inode   uint64
	changed unix.Timespec
}

func (r *Root) handOver() error {
	if r.folders.User == 0 || r.folders.outside(r.Dir()) {
		return nil
	}
	kept, _ := r.folders.handed.LoadOrStore(r.name, new(handover))
	h := kept.(*handover)
	h.mu.Lock()
	defer h.mu.Unlock()
	if _, known := h.stamps["."]; !known || time.Since(h.since) > trustFor {
		h.since, h.stamps = time.Now(), map[string]stamp{".": {}}
	}
	var due []string
	for name, was := range h.stamps {
		// This look may pass through a link, but only decides whether to look properly.
		var now unix.Stat_t
		if unix.Lstat(r.Dir()+"/"+name, &now) != nil || was != (stamp{now.Ino, now.Ctim}) {
			due = append(due, name)
		}
	}
	for i := 0; i < len(due); i++ {
		fresh, err := h.own(r, due[i])
		if err != nil {
			h.stamps = nil
			return err
		}
		due = append(due, fresh...)
	}
	return nil
}

// own hands over a folder and its entries, and returns the folders in it that are new.
func (h *handover) own(r *Root, name string) (fresh []string, err error) {
	delete(h.stamps, name)
	if info, err := r.root.Lstat(name); err != nil || !info.IsDir() {
		return nil, nil
	}
	dir, err := r.folder(name)
	if err != nil {
		return nil, nil // it has just been replaced, which its parent's stamp will tell
	}
	defer dir.Close()
	self, err := dir.own(".", r.owner)
	if err != nil {
		return nil, err
	}
	if h.stamps[name] = (stamp{}); time.Since(time.Unix(self.Ctim.Unix())) > tick {
		h.stamps[name] = stamp{self.Ino, self.Ctim}
	}
	entries, err := dir.entries()
	if err != nil && !gone(err) {
		return nil, err
	}
	for _, entry := range entries {
		if _, err := dir.own(entry.Name(), r.owner); err != nil {
			return nil, err
		}
		if !entry.IsDir() {
			continue
		}
		child := path.Join(name, entry.Name())
		if _, known := h.stamps[child]; !known && len(child) < maxPath {
			fresh = append(fresh, child)
		}
	}
	return fresh, nil
}

// own passes over a file with several names, since another of those may lie outside the workspace.
func (d folder) own(name string, to owner) (unix.Stat_t, error) {
	stat, err := d.stat(name)
	if err == nil && int(stat.Uid) != to.uid && (stat.Nlink == 1 || stat.Mode&unix.S_IFMT == unix.S_IFDIR) {
		err = unix.Fchownat(d.fd, name, to.uid, to.gid, unix.AT_SYMLINK_NOFOLLOW)
	}
	if gone(err) || errors.Is(err, syscall.EROFS) {
		err = nil
	}
	return stat, err
}
