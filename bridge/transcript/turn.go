package transcript

import (
	"cmp"
	"slices"
	"time"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/store"
)

// Turn is the live part of a chat. Open, Append and Close never wait for the
// disk; the turn's owner calls Save when told to, and End last.
type Turn struct {
	store   *Store
	chat    string
	message Item
	due     feed.Signal

	// Guarded by store.mu.
	seq     int
	open    map[string]*entry // by the caller's key
	entries []*entry          // open, or closed and not yet saved; in order
	changes []change          // for the next save
}

// A change is written with a turn's next save, to spare it a write of its own.
type change func(store.Tx, *Record) error

// An entry is an item that is not yet on disk as finished.
type entry struct {
	Item          // as watchers have it, but for its text
	text   []byte // all of it, or the end of a long output
	shown  bool
	final  *Item    // set once closed
	images [][]byte // of the final item

	stored int  // how much of text the partials hold
	parts  int  // how many partials there are
	dirty  bool // it has changed since the last save
}

func (e *entry) view() Item {
	item := e.Item
	item.Text = string(e.text)
	if item.FullSize > 0 {
		item.Text = lastLines(item.Text)
	}
	return item
}

// Begin takes the message, from the queue if it waits there, and starts its turn.
func (s *Store) Begin(id string, message Message) (*Turn, Record, error) {
	t := &Turn{store: s, chat: id, due: feed.NewSignal(), open: map[string]*entry{}}
	var queue []Message
	var branch Chat
	record, err := s.write(id, func(tx store.Tx, record *Record) (err error) {
		if queue, err = unqueue(tx, id, message.ID); err != nil {
			return err
		}
		if message.Replaces > 0 {
			if branch, err = s.beginRerun(tx, record, message); err != nil {
				return err
			}
		}
		if message.Intent == Implement {
			record.Plan = false
		}
		if t.seq, err = lastSeq(tx, id); err != nil {
			return err
		}
		t.seq++
		t.message = Item{Seq: t.seq, Turn: message.ID, Kind: User, Status: Completed, At: now()}
		if err := running.Put(tx, id, t.message); err != nil {
			return err
		}
		t.message.Text, t.message.Images, t.message.Code, record.Outcome = message.Text, message.Images, string(message.Intent), ""
		t.message.Branch = branch.ID
		if err := record.accept(tx, message); err != nil {
			return err
		}
		return items.Put(tx, itemKey(id, t.seq), t.message)
	}, func() {
		s.turns[id] = t
		if message.Replaces > 0 {
			s.hub.Publish(listTopic, "chat", branch)
			if snapshot, err := s.snapshot(id); err == nil {
				s.hub.Publish(id, "transcript", snapshot)
			}
		}
		s.hub.Publish(id, "item", t.message)
		if queue != nil {
			s.hub.Publish(id, "queue", queue)
		}
	})
	if err == nil && message.Replaces > 0 {
		s.removeTexts(id, message.Replaces)
	}
	return t, record, err
}

// Open shows a running item, or replaces the one that is open under key.
func (t *Turn) Open(key string, item Item) {
	t.store.mu.Lock()
	defer t.store.mu.Unlock()
	e := t.entry(key)
	e.Item = t.stamp(e, item)
	e.Status, e.Text = Running, ""
	e.text, e.shown, e.stored, e.dirty = []byte(preview(item.Kind, item.Text)), true, 0, true
	if len(e.text) < len(item.Text) {
		e.FullSize = len(item.Text)
	}
	t.store.hub.Publish(t.chat, "item", e.view())
}

// Restart counts the time of the item that is open under key from now.
func (t *Turn) Restart(key string) {
	t.store.mu.Lock()
	defer t.store.mu.Unlock()
	if e := t.open[key]; e != nil {
		e.At = now()
		t.store.hub.Publish(t.chat, "item", e.view())
	}
}

// Append adds text to the item that is open under key, if there is one.
func (t *Turn) Append(key, text string) {
	t.store.mu.Lock()
	defer t.store.mu.Unlock()
	e := t.open[key]
	if e == nil {
		return
	}
	e.text, e.dirty = append(e.text, text...), true
	if e.Kind != Command || e.FullSize == 0 && len(e.text) <= previewSize {
		t.store.hub.Publish(t.chat, "delta", Delta{e.Seq, text})
		return
	}
	// Of a flood of output, keep the end, which watchers get with each save.
	e.FullSize, e.stored = max(e.FullSize+len(text), len(e.text)), 0
	if len(e.text) > 4*previewSize {
		e.text = append(e.text[:0], e.text[len(e.text)-2*previewSize:]...)
	}
}

// Close finishes the item under key, which need not have been opened. An item
// with no text keeps what was appended. Watchers see it after the next Save.
func (t *Turn) Close(key string, item Item, images ...[]byte) {
	t.store.mu.Lock()
	defer t.store.mu.Unlock()
	e := t.entry(key)
	delete(t.open, key)
	e.images = images
	t.close(e, item)
	t.due.Raise()
}

// Steered moves a queued message into the turn. It cuts off the text that was
// streaming, which Codex will never finish.
func (t *Turn) Steered(message Message) {
	t.store.mu.Lock()
	defer t.store.mu.Unlock()
	t.cut(Stopped, func(e *entry) bool {
		return e.Agent == "" && (e.Kind == Answer || e.Kind == Reasoning || e.Kind == Plan)
	})
	t.close(t.entry(message.ID), Item{Kind: User, Status: Completed, Text: message.Text, Images: message.Images, Message: message.ID})
	delete(t.open, message.ID)
	t.due.Raise()
}

// Amend changes the chat's record with the next save.
func (t *Turn) Amend(edit func(*Record)) {
	t.later(func(_ store.Tx, record *Record) error {
		edit(record)
		return nil
	})
}

// Mark records, with the next save, which of Codex's turns this is.
func (t *Turn) Mark(mark Mark) {
	t.later(func(tx store.Tx, _ *Record) error { return marks.Put(tx, itemKey(t.chat, t.message.Seq), mark) })
	if intent := Intent(t.message.Code); intent != "" && intent != Implement {
		t.due.Raise() // Codex is given no message by which a Cut could find it
	}
}

func (t *Turn) later(c change) {
	t.store.mu.Lock()
	defer t.store.mu.Unlock()
	t.changes = append(t.changes, c)
}

// cut closes the open items that which picks, as they stand.
func (t *Turn) cut(status ItemStatus, which func(*entry) bool) {
	for key, e := range t.open {
		if which(e) {
			item := e.Item
			item.Status, item.FullSize = status, 0
			t.close(e, item)
			delete(t.open, key)
		}
	}
}

// Due receives when an item has been closed and waits for Save.
func (t *Turn) Due() <-chan struct{} { return t.due }

func (t *Turn) close(e *entry, item Item) {
	item = t.stamp(e, item)
	item.Text = cmp.Or(item.Text, e.view().Text)
	if e.shown {
		item.DurationMs = time.Since(e.At).Milliseconds()
	}
	e.final = &item
}

func (t *Turn) entry(key string) *entry {
	if t.open[key] == nil {
		t.seq++
		t.open[key] = &entry{Seq: t.seq, At: now()}
		t.entries = append(t.entries, t.open[key])
	}
	return t.open[key]
}

func (t *Turn) stamp(e *entry, item Item) Item {
	item.Seq, item.At, item.Turn = e.Seq, e.At, t.message.Turn
	return item
}

// overlay merges the live items from seq from up to, but not including,
// before (0 for no limit) into a stretch of stored ones. A nil turn has none.
func (t *Turn) overlay(stored []Item, from, before int) []Item {
	if t == nil {
		return stored
	}
	for _, e := range t.entries {
		if !e.shown || e.Seq < from || before > 0 && e.Seq >= before {
			continue
		}
		// One that was stored a moment ago is announced next; until then it is still running.
		if i, found := slices.BinarySearchFunc(stored, e.Seq, func(item Item, seq int) int { return item.Seq - seq }); found {
			stored[i] = e.view()
		} else {
			stored = slices.Insert(stored, i, e.view())
		}
	}
	return stored
}
