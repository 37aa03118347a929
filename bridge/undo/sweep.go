package undo

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"

	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/store"
	"codexbridge/bridge/workspace"
)

// A sweep brings the index up to date, and lays what has changed to the turns that could have done it.
type sweep struct {
	*ledger
	scan
	tally tally
	added map[string]extent
}

// sweep extends the watch, if there is one, to all that it looks at.
func (l *ledger) sweep(root *workspace.Root, watch *workspace.Watch) error {
	retire := l.finished()
	s := sweep{ledger: l, added: map[string]extent{}}
	s.scan = scan{watch: watch, user: uint32(l.workspaces.User), limit: l.limits.entries, prints: map[string]string{}}
	err := l.db.View(func(tx store.Tx) (err error) {
		if s.tally, _, err = tallies.Get(tx, tallyKey); err != nil {
			return err
		}
		top, err := root.Strict(".", false)
		if err != nil {
			return err
		}
		s.tx = tx
		if err := s.walk(top, ".", 0); err != nil {
			return err
		}
		return s.save(root)
	})
	if err != nil {
		return err
	}
	l.differenceCount = len(s.found)
	blame := l.suspects(s.found)
	if len(s.found)+len(s.prints) > 0 {
		if err := l.db.Update(func(tx store.Tx) error { return s.commit(tx, blame) }); err != nil {
			return err
		}
	}
	if retire(); s.tally.Garbage > l.limits.garbage {
		return l.collect()
	}
	return nil
}

// outwait lets the file system's clock move past the newest stamp. Until then a
// file could change again after it has been read, and keep that stamp.
func outwait(found []difference) {
	var longest time.Duration
	for _, d := range found {
		tick := 15 * time.Millisecond
		if d.now.Changed%int64(time.Second) == 0 {
			tick = 2 * time.Second
		}
		if left := time.Until(time.Unix(0, d.now.Changed).Add(tick)); left <= 2*tick { // more means that the clock was set back
			longest = max(longest, left)
		}
	}
	time.Sleep(longest)
}

// save reads the files and links that differ, and puts new contents in the pack.
func (s *sweep) save(root *workspace.Root) error {
	if len(s.found) == 0 {
		return nil
	}
	outwait(s.found)
	var (
		at      = cursor{root: root}
		out     = bufio.NewWriterSize(io.NewOffsetWriter(s.pack, s.tally.End), 64<<10)
		room    = sandbox.DiskRoom(s.path(""))
		content bytes.Buffer
		kept    = s.found[:0]
	)
	defer at.close()
	for _, d := range s.found {
		s.tally.Indexed -= d.old.saved()
	}
	for _, d := range s.found {
		if d.now.Kind == file || d.now.Kind == link {
			err := s.identify(&at, &d, &content, room)
			if err != nil || d.now.Omitted == lowDisk {
				s.prints[path.Dir(d.path)] = "" // to be looked at again
			}
			if replaced(err) {
				s.tally.Indexed += d.old.saved()
				continue
			} else if err != nil {
				return err
			}
		}
		if d.now.Sum != "" && !s.holds(d.now.Sum) {
			out.Write(content.Bytes()) // Flush reports a failure
			s.added[d.now.Sum] = extent{s.tally.End, d.now.Size}
			s.tally.End, room = s.tally.End+d.now.Size, room-d.now.Size
		}
		if _, unseen := s.added[d.now.Sum]; !unseen {
			d.written = 0
		}
		if s.tally.Indexed += d.now.saved(); d.old != d.now {
			kept = append(kept, d)
		}
	}
	if s.found = kept; len(s.added) == 0 {
		return nil
	}
	return cmp.Or(out.Flush(), s.pack.Sync())
}

func (s *sweep) holds(sum string) bool {
	_, added := s.added[sum]
	return added || blobs.Any(s.tx, sum)
}

// identify reads a file or link into content, and gives its version a sum or a reason for having none.
func (s *sweep) identify(at *cursor, d *difference, content *bytes.Buffer, room int64) error {
	now := &d.now.version
	switch limits := s.limits; {
	case now.Size > limits.file:
		now.Omitted = tooLarge
	case now.Size+s.tally.Indexed > limits.index, now.Size > limits.small && now.Size+s.tally.Indexed > limits.index/2:
		now.Omitted = noRoom
	case now.Size > room:
		now.Omitted = lowDisk
	}
	if now.Omitted != "" && (d.old.Sum == "" || d.old.Size != now.Size) { // otherwise it may only have been touched
		return nil
	}
	content.Reset()
	dir, name, err := at.open(d.path, false)
	if err == nil && now.Kind == link {
		err = dir.Readlink(name, content)
	} else if err == nil {
		err = dir.Read(name, s.limits.file, content)
	}
	if errors.Is(err, fs.ErrPermission) {
		now.Omitted = unreadable
		return nil
	}
	if err != nil {
		return err
	}
	// What was read may be newer than the stamp, which a write sets only after it has changed the size.
	if after, err := dir.Stat(name); err != nil || after.Ctim.Nano() != d.now.Changed || d.old.stamp == d.now.stamp {
		d.at = time.Now().UnixNano()
	} else {
		d.written = now.Time
	}
	if sum := sumOf(content.Bytes()); now.Omitted == "" || sum == d.old.Sum {
		now.Sum, now.Size, now.Time, now.Omitted = sum, int64(content.Len()), 0, ""
	}
	return nil
}

func (s *sweep) commit(tx store.Tx, blame suspects) error {
	// bbolt takes many new keys quickly only in order.
	for _, sum := range slices.Sorted(maps.Keys(s.added)) {
		if err := blobs.Put(tx, sum, s.added[sum]); err != nil {
			return err
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(s.prints)) {
		if err := put(tx, prints, dir, s.prints[dir]); err != nil {
			return err
		}
	}
	slices.SortFunc(s.found, func(a, b difference) int { return cmp.Compare(a.path, b.path) })
	touched := map[string]*record{}
	for _, d := range s.found {
		if err := put(tx, files, indexKey(d.path), d.now); err != nil {
			return err
		}
		if !d.real() {
			continue
		}
		s.tally.Garbage += d.old.saved()
		turns, shared := blame.of(d)
		for _, t := range turns {
			if err := fold(tx, touched, t, d, shared); err != nil {
				return err
			}
		}
	}
	for id, r := range touched {
		if r.Count == 0 {
			*r = record{}
		}
		if err := put(tx, records, id, *r); err != nil {
			return err
		}
	}
	if len(touched) > 0 {
		if err := s.trim(tx, &s.tally); err != nil {
			return err
		}
	}
	return tallies.Put(tx, tallyKey, s.tally)
}

// real tells a change from a new stamp on the same content, and from content that there is room for at last.
func (d difference) real() bool {
	return d.old.version != d.now.version && (d.old.Omitted == "" || d.old.stamp != d.now.stamp)
}

// put deletes the key for a zero value.
func put[T comparable](tx store.Tx, bucket store.Bucket[T], key string, value T) error {
	if value == *new(T) {
		return bucket.Delete(tx, key)
	}
	return bucket.Put(tx, key, value)
}

// fold adds a difference to what the turn has done to that path so far.
func fold(tx store.Tx, touched map[string]*record, t *Turn, d difference, shared bool) error {
	if touched[t.ID] == nil {
		r, _, err := records.Get(tx, t.ID)
		if err != nil {
			return err
		}
		r.Chat, touched[t.ID] = t.Chat, &r
	}
	r, key := touched[t.ID], t.ID+"/"+d.path
	c, again, err := changes.Get(tx, key)
	if again {
		r.Count, r.Bytes = r.Count-1, r.Bytes-c.saved()
		shared = shared || c.Shared || c.After != d.old.version // someone else has had it in between
	} else {
		c.Before = d.old.version
	}
	if c.After, c.Shared = d.now.version, shared; c.Before == c.After {
		c = change{}
	} else {
		r.Count, r.Bytes = r.Count+1, r.Bytes+c.saved()
	}
	return cmp.Or(err, put(tx, changes, key, c))
}

// A cursor keeps the last folder open, since paths come folder by folder.
type cursor struct {
	root *workspace.Root
	name string // empty while none is open
	dir  workspace.Strict
}

// open returns the folder that holds a path, and the path's last name.
func (c *cursor) open(name string, create bool) (_ workspace.Strict, base string, err error) {
	if parent := path.Dir(name); parent != c.name {
		c.close()
		if c.dir, err = c.root.Strict(parent, create); err == nil {
			c.name = parent
		}
	}
	return c.dir, path.Base(name), err
}

func (c *cursor) close() {
	if c.name != "" {
		c.name = ""
		c.dir.Close()
	}
}
