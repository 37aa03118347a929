package workspace

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/system"
)

const (
	draftPrefix = ".codex-bridge-draft-"
	chunk       = 256 << 10
)

var (
	// ownDrafts begins the names of this process's drafts. Any other was left by a crash.
	ownDrafts = draftPrefix + rand.Text()[:8]
	chunks    = sync.Pool{New: func() any { return new([chunk]byte) }}
)

// isDraft reports whether a name is that of a file that is still being written. No listing shows those.
func isDraft(name string) bool { return strings.HasPrefix(name, ownDrafts) }

// A draft is a file or link that has yet to take its place. It is made in the
// workspaces folder, which no command can see. In a workspace, a command could
// swap it or hold it open, and so write where only a person may.
type draft struct {
	root *Root
	perm fs.FileMode
	sync bool   // whether its content is on disk before it is placed
	link string // the target, if it is a link

	dir    int // the descriptor from which name is reached
	name   string
	file   *os.File // nil for a link
	room   allowance
	placed bool
}

// newDraft returns a draft that is still to be filled, and must be closed.
// It will replace a file of credit bytes.
func (r *Root) newDraft(perm fs.FileMode, sync bool, credit int64) *draft {
	return &draft{
		root: r, perm: perm, sync: sync, room: allowance{folders: r.folders, dir: r.Dir(), credit: credit},
		dir: unix.AT_FDCWD, name: r.folders.Dir + "/" + ownDrafts + rand.Text()[:12],
	}
}

// fill makes the draft a file with this content, within the storage's limits.
func (d *draft) fill(content io.Reader) error {
	return d.create(func(file *os.File) error {
		const stride = 4 << 20
		buffer := chunks.Get().(*[chunk]byte)
		defer chunks.Put(buffer)
		for flushed := int64(0); ; {
			n, ended := content.Read(buffer[:])
			if err := d.room.take(int64(n)); err != nil {
				return err
			}
			if _, err := file.Write(buffer[:n]); err != nil {
				return err
			}
			if ended == io.EOF {
				return nil
			} else if ended != nil {
				return ended
			}
			if d.room.taken-flushed >= stride { // the disk works while the rest arrives
				system.StartWriting(file, flushed, d.room.taken-flushed)
				flushed = d.room.taken
			}
		}
	})
}

func (d *draft) create(write func(*os.File) error) error {
	fd, err := unix.Openat(d.dir, d.name, unix.O_RDWR|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return err
	}
	d.file = os.NewFile(uintptr(fd), d.name)
	if err = write(d.file); err == nil && d.root.owner.uid != 0 {
		err = d.file.Chown(d.root.owner.uid, d.root.owner.gid)
	}
	if err = cmp.Or(err, d.file.Chmod(d.perm.Perm())); err == nil && d.sync {
		err = d.file.Sync()
	}
	return err
}

// point makes the draft a link.
func (d *draft) point(target string) error {
	d.link = target
	err := unix.Symlinkat(target, d.dir, d.name)
	if owner := d.root.owner; err == nil && owner.uid != 0 {
		_, err = folder{fd: d.dir}.own(d.name, owner)
	}
	return err
}

// place gives the draft its name in a folder, in one step. After an error it can be placed elsewhere.
func (d *draft) place(in folder, name string, flags uint) error {
	if d.file != nil && d.root.owner.uid == 0 && d.root.folders.outside(d.root.Dir()) {
		// A project that a group shares gives new files that group, if the bridge's user is in it.
		if stat, err := in.stat("."); err == nil && stat.Mode&unix.S_ISGID != 0 {
			d.file.Chown(-1, int(stat.Gid))
		}
	}
	err := system.Rename(d.dir, d.name, in.fd, name, flags)
	if errors.Is(err, unix.EXDEV) {
		err = d.carry(in, name, flags)
	}
	d.placed = err == nil
	return err
}

// carry places a copy, for a folder on another file system. The copy is made in
// that very folder, so only a command that can write the file anyway can reach it.
func (d *draft) carry(in folder, name string, flags uint) (err error) {
	if _, err := in.stat(name); err == nil && flags == system.NoReplace {
		return fs.ErrExist // which spares the copy
	}
	twin := d.root.newDraft(d.perm, d.sync, 0)
	twin.dir, twin.name = in.fd, ownDrafts+rand.Text()[:12]
	defer twin.close()
	if d.file == nil {
		err = twin.point(d.link)
	} else {
		err = twin.create(func(file *os.File) error {
			_, err := io.Copy(file, io.NewSectionReader(d.file, 0, d.room.taken))
			return err
		})
	}
	if err != nil {
		return err
	}
	if twin.file != nil {
		var written unix.Stat_t
		if found, _ := in.stat(twin.name); unix.Fstat(int(twin.file.Fd()), &written) != nil || found.Ino != written.Ino {
			return problem.New(problem.Conflict, "draft_replaced", "A command disturbed %q while it was being written. Try again.", name)
		}
	}
	return system.Rename(in.fd, twin.name, in.fd, name, flags)
}

// close removes what is left of the draft.
func (d *draft) close() {
	d.file.Close()
	unix.Unlinkat(d.dir, d.name, 0)
	d.room.settle(d.placed)
}
