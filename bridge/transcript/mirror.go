package transcript

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

// A chat can mirror a thread that other programs write to.

// ErrRunning refuses what needs a chat to stand still.
var ErrRunning = problem.New(problem.Conflict, "busy", "A turn is running in this chat. Try again when it has ended.")

// Mirrored is what was last read of such a thread.
type Mirrored struct {
	Name   string `json:"name,omitempty"`
	Model  string `json:"model,omitempty"`
	Effort string `json:"effort,omitempty"`
	Plan   bool   `json:"plan,omitempty"`
}

// Past is a turn that ran elsewhere.
type Past struct {
	Mark
	Items  []Item           // from its message to its end, with no seq
	Images map[int][][]byte // by the index of their item
}

// Held is a turn that a chat has.
type Held struct {
	Mark
	Seq int
}

// OfThread returns the id of the chat that goes on in a thread, or nothing.
func (s *Store) OfThread(thread string) (id string, err error) {
	field := []byte(`"thread":` + strconv.Quote(thread))
	err = s.db.View(func(tx store.Tx) error {
		return chats.Where(tx, "", "", func(data []byte) bool { return bytes.Contains(data, field) }, func(key string, _ Record) error {
			id = key
			return store.Stop
		})
	})
	return id, err
}

// Holdings returns the chat's turns in a thread, in order.
func (s *Store) Holdings(id, thread string) (held []Held, err error) {
	err = s.db.View(func(tx store.Tx) error {
		return marks.Each(tx, id+"/", "", func(key string, mark Mark) error {
			if seq, err := strconv.ParseInt(strings.TrimPrefix(key, id+"/"), 16, 0); err == nil && mark.Thread == thread {
				held = append(held, Held{mark, int(seq)})
			}
			return nil
		})
	})
	return held, err
}

// Absorb adds turns to a chat that is not running, in place of its items from seq from on, unless that is 0.
func (s *Store) Absorb(id string, from int, turns []Past) error {
	var added []Item
	_, err := s.write(id, func(tx store.Tx, record *Record) error {
		if record.State == Busy {
			return ErrRunning
		}
		if from > 0 {
			if err := cmp.Or(items.DeleteAll(tx, id+"/", ordinal(from)), marks.DeleteAll(tx, id+"/", ordinal(from))); err != nil {
				return err
			}
			s.removeTexts(id, from)
		}
		seq, err := lastSeq(tx, id)
		for _, turn := range turns {
			err = cmp.Or(err, marks.Put(tx, itemKey(id, seq+1), turn.Mark))
			for i, item := range turn.Items {
				seq++
				item.Seq = seq
				err = cmp.Or(err, s.spill(id, &item), s.attach(id, &item, turn.Images[i]))
				err = cmp.Or(err, items.Put(tx, itemKey(id, seq), item))
				record.Outcome, record.UpdatedAt, added = item.Status, item.At, append(added, item)
			}
		}
		record.Rewind = ""
		return err
	}, func() {
		if from == 0 && len(added) <= itemsPerPage {
			for _, item := range added {
				s.hub.Publish(id, "item", item)
			}
		} else if snapshot, err := s.snapshot(id); err == nil {
			s.hub.Publish(id, "transcript", snapshot)
		}
	})
	return err
}

// Depend makes threads that a chat's own rests on become orphans with it.
func (s *Store) Depend(id string, threads []string) error {
	return s.db.Update(func(tx store.Tx) (err error) {
		for _, thread := range threads { // before the first item, where no rerun looks
			err = cmp.Or(err, marks.Put(tx, itemKey(id, 0)+"/"+thread, Mark{Thread: thread}))
		}
		return err
	})
}

// Shortened returns the item with as much of a long output or diff as a chat shows.
func (i Item) Shortened() Item {
	i.Text = preview(i.Kind, i.Text)
	return i
}

// TitleOf returns the first of the texts that makes a title.
func TitleOf(texts ...string) (title string) {
	for _, text := range texts {
		title = cmp.Or(title, titleOf(text))
	}
	return title
}
