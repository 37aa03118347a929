package undo

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"runtime/metrics"
	"strings"
	"syscall"

	"codexbridge/bridge/direct"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

const (
	files   = store.Bucket[entry]("files")    // the index, by indexKey
	prints  = store.Bucket[string]("prints")  // by folder: a digest of its entries, while the index has them all
	blobs   = store.Bucket[extent]("blobs")   // by sum
	records = store.Bucket[record]("records") // by id, which sorts by age
	changes = store.Bucket[change]("changes") // by the record's id, a slash and the path
	untold  = store.Bucket[string]("untold")  // what the model has yet to hear, by chat, a slash and the record's id
	tallies = store.Bucket[tally]("tallies")  // one value
)

const tallyKey = "all"

// indexKey keeps the entries of one folder together.
func indexKey(name string) string { return path.Dir(name) + "\x00" + path.Base(name) }

func pathOf(key string) string {
	dir, name, _ := strings.Cut(key, "\x00")
	return path.Join(dir, name)
}

// below visits all that the index holds under a folder.
func below(tx store.Tx, dir string, visit func(name string, e entry) error) error {
	each := func(key string, e entry) error { return visit(pathOf(key), e) }
	return errors.Join(files.Each(tx, dir+"\x00", "", each), files.Each(tx, dir+"/", "", each))
}

type kind string

const (
	absent  kind = ""
	file    kind = "file"
	link    kind = "link"
	folder  kind = "folder"
	special kind = "special"
)

// An omission is why a version's content is not saved.
type omission string

const (
	tooLarge   omission = "large"
	noRoom     omission = "room"
	lowDisk    omission = "disk"
	unreadable omission = "closed"
	notContent omission = "special"
	tooling    omission = "tooling"
)

// A version is what is at a path. Two that are equal need no restoring.
type version struct {
	Kind    kind        `json:"k,omitempty"`
	Perm    fs.FileMode `json:"p,omitempty"`
	Size    int64       `json:"n,omitempty"`
	Sum     string      `json:"s,omitempty"` // of a file's content or a link's target
	Omitted omission    `json:"o,omitempty"`
	Time    int64       `json:"t,omitempty"` // stands in for the sum of what is omitted
}

// saved is how many bytes the pack holds for it.
func (v version) saved() int64 {
	if v.Sum == "" {
		return 0
	}
	return v.Size
}

// A stamp differs after any change. No program can set an inode's change time.
type stamp struct {
	Inode   uint64 `json:"i"`
	Changed int64  `json:"c,omitempty"` // zero for a folder, whose entries speak for themselves
}

type entry struct {
	version
	stamp
}

// A record is one turn's changes, in sum.
type record struct {
	Chat  string `json:"chat"`
	Count int    `json:"count"`
	Bytes int64  `json:"bytes"`
}

// A change is what one turn did to one path.
type change struct {
	Before version `json:"before,omitzero"`
	After  version `json:"after,omitzero"`
	Shared bool    `json:"shared,omitempty"` // some of it may be another's work
	Undone bool    `json:"undone,omitempty"`
	// Displaced is what the last Undo or Redo overwrote, if that was not the turn's own version.
	Displaced *version `json:"displaced,omitempty"`
	// Placed is what that put there in turn.
	Placed *version `json:"placed,omitempty"`
}

func (c change) saved() int64 { return c.Before.saved() + c.After.saved() }

type tally struct {
	End     int64 `json:"end"`     // of the pack
	Indexed int64 `json:"indexed"` // saved bytes of the index's files
	Garbage int64 `json:"garbage"` // at most
}

// A ledger is a space's files on disk. It is open only while in use, so that an idle bridge holds none of it.
type ledger struct {
	*space
	db   *store.DB
	pack pack

	differenceCount int // found by the last sweep
}

var errNotKept = problem.New(problem.NotFound, "not_kept", "These changes are no longer kept, so they cannot be shown or undone.")

// use runs do with the ledger, which it makes only if told to create.
func (s *space) use(create bool, do func(*ledger) error) error {
	s.disk.Lock()
	defer s.disk.Unlock()
	if _, err := os.Lstat(s.path("ledger.db")); err != nil && !create {
		return errNotKept
	}
	defer release(allocated())
	if err := os.MkdirAll(s.path(""), 0o700); err != nil {
		return err
	}
	db, err := store.OpenCache(s.path("ledger.db"))
	if err != nil {
		return err
	}
	defer db.Close()
	contents, err := os.OpenFile(s.path("contents"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer contents.Close()
	return do(&ledger{space: s, db: db, pack: pack{contents}})
}

// damaged reports whether an error from a ledger can only come from what is in its file.
func damaged(err error) bool {
	_, system := errors.AsType[syscall.Errno](err)
	_, explained := errors.AsType[*problem.Problem](err)
	return err != nil && !system && !explained
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// release gives back the memory of a large job.
func release(before uint64) {
	if allocated()-before >= 8<<20 {
		direct.ShedSoon()
	}
}

// A listed change carries its path.
type listed struct {
	path string
	change
}

// changesOf returns a record's changes, each folder before its content.
func changesOf(tx store.Tx, id string) (list []listed, err error) {
	err = changes.Each(tx, id+"/", "", func(key string, c change) error {
		list = append(list, listed{key[len(id)+1:], c})
		return nil
	})
	return list, err
}
