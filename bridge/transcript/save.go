package transcript

import (
	"cmp"
	"slices"
	"time"

	"codexbridge/bridge/store"
)

// PartialInterval is how often a turn's owner should save its partial text.
const PartialInterval = 2 * time.Second

// Restarted ends a turn that the bridge's own stop cut off.
var Restarted = Item{Status: Interrupted, Code: "restarted", Text: "Codex Bridge stopped before this turn ended."}

// A batch is what one transaction writes for a turn.
type batch struct {
	finished []Item
	images   map[int][][]byte // by seq
	parts    []part
	changes  []change
}

// A part is text of a running item. Part 0 has the item's other fields too, and
// replaces all earlier parts; each later one adds text, so that the cost of
// saving a long answer stays linear.
type part struct {
	n    int
	item Item
}

// Save writes the closed items, and with partial also the running ones, in
// one transaction. After an error nothing is lost, and Save can be called again.
func (t *Turn) Save(partial bool) error {
	b := t.collect(partial)
	if len(b.finished)+len(b.parts)+len(b.changes) == 0 {
		return nil
	}
	return t.commit(b, nil)
}

// End closes what is still running, adds the outcome as the turn's last item
// and, with a reason to pause, holds the queue. After an error it can be
// called again.
func (t *Turn) End(outcome Item, pause string) error {
	return t.commitEnd(t.closeItems(outcome), pause)
}

// closeItems closes the running items, and returns outcome as the turn's last item.
func (t *Turn) closeItems(outcome Item) Item {
	t.store.mu.Lock()
	defer t.store.mu.Unlock()
	t.cut(Completed, func(e *entry) bool { return e.Kind == Checklist }) // its steps say how far it got
	t.cut(cutOff(outcome), func(*entry) bool { return true })
	outcome = endOf(t.message, outcome, t.seq+1)
	outcome.DurationMs = time.Since(t.message.At).Milliseconds()
	return outcome
}

func (t *Turn) commitEnd(outcome Item, pause string) error {
	b := t.collect(false)
	b.finished = append(b.finished, outcome)
	return t.commit(b, func(tx store.Tx, record *Record) error {
		record.applyOutcome(outcome, pause)
		return running.Delete(tx, t.chat)
	})
}

// cutOff is the status of an item that its turn's end leaves unfinished.
func cutOff(outcome Item) ItemStatus {
	if outcome.Status == Completed || outcome.Status == Stopped {
		return Stopped
	}
	return Interrupted
}

func endOf(message, outcome Item, seq int) Item {
	outcome.Seq, outcome.Turn, outcome.Kind, outcome.At = seq, message.Turn, End, now()
	return outcome
}

func (t *Turn) collect(partial bool) (b batch) {
	t.store.mu.Lock()
	defer t.store.mu.Unlock()
	b.changes, b.images = slices.Clone(t.changes), map[int][][]byte{}
	for _, e := range t.entries {
		switch {
		case e.final != nil:
			b.finished, b.images[e.Seq] = append(b.finished, *e.final), e.images
		case !partial || !e.dirty:
		case e.stored > 0:
			b.parts = append(b.parts, part{e.parts, Item{Seq: e.Seq, Text: string(e.text[e.stored:])}})
			e.stored, e.parts, e.dirty = len(e.text), e.parts+1, false
		default:
			b.parts = append(b.parts, part{0, e.view()})
			e.stored, e.parts, e.dirty = len(e.text), 1, false
			if e.FullSize > 0 {
				t.store.hub.Publish(t.chat, "item", e.view())
			}
		}
	}
	return b
}

func (t *Turn) commit(b batch, end change) (err error) {
	for i := 0; i < len(b.finished) && err == nil; i++ {
		item := &b.finished[i]
		err = cmp.Or(t.store.spill(t.chat, item), t.store.attach(t.chat, item, b.images[item.Seq]))
	}
	var queue []Message // set if a message left it
	if err == nil {
		_, err = t.store.writeRecord(t.chat, func(tx store.Tx, record *Record) (err error) {
			for _, item := range b.finished {
				if item.Message != "" && err == nil {
					queue, err = unqueue(tx, t.chat, item.Message)
				}
			}
			for _, c := range b.changes {
				err = cmp.Or(err, c(tx, record))
			}
			if err = cmp.Or(err, b.write(tx, t.chat)); err != nil || end == nil {
				return err
			}
			return end(tx, record)
		}, func() { t.announce(b, queue, end != nil) })
	}
	if err != nil {
		t.store.mu.Lock()
		defer t.store.mu.Unlock()
		for _, e := range t.entries {
			e.stored, e.dirty = 0, true
		}
	}
	return err
}

func (b batch) write(tx store.Tx, chat string) error {
	for _, item := range b.finished {
		key := itemKey(chat, item.Seq)
		if err := cmp.Or(partials.DeleteAll(tx, key, ""), items.Put(tx, key, item)); err != nil {
			return err
		}
	}
	for _, p := range b.parts {
		key := itemKey(chat, p.item.Seq)
		if p.n == 0 {
			if err := partials.DeleteAll(tx, key, ""); err != nil {
				return err
			}
		}
		if err := partials.Put(tx, key+"/"+ordinal(p.n), p.item); err != nil {
			return err
		}
	}
	return nil
}

func (t *Turn) announce(b batch, queue []Message, ended bool) {
	saved := map[int]bool{}
	for _, item := range b.finished {
		saved[item.Seq] = true
		t.store.hub.Publish(t.chat, "item", item)
	}
	t.entries = slices.DeleteFunc(t.entries, func(e *entry) bool { return saved[e.Seq] })
	t.changes = t.changes[len(b.changes):]
	if queue != nil {
		t.store.hub.Publish(t.chat, "queue", queue)
	}
	if ended {
		delete(t.store.turns, t.chat)
		t.store.unsavedEnds.Delete(t.chat)
	}
}
