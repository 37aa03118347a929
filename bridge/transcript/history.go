package transcript

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

// A Mark ties the start of a turn to Codex's record of it.
type Mark struct {
	Thread string `json:"thread"`
	Turn   string `json:"turn"`
	// Borrowed means that the thread is another chat's, from which this one was forked.
	Borrowed bool `json:"borrowed,omitempty"`
	// Whole means that a turn of a shared or imported thread is held to its end.
	Whole bool `json:"whole,omitempty"`
}

// A Cut is the end of a thread, from some point on. A crash can come between
// Codex's start of a turn and its Mark, and then only its message names the turn.
type Cut struct {
	Turn     string // the first that has a Mark, if any has
	Unmarked string // the ids of the messages before that, with spaces between; Codex may never have had them
}

// Cut returns what the thread has yet to forget.
func (r Record) Cut() Cut { return Cut{r.Rewind, r.Unmarked} }

var errAfresh = problem.New(problem.Conflict, "started_afresh", "Codex has started afresh since then, and cannot go back to that point.")

// cutFrom returns the part of the thread that goes with the items from seq on, and whatever it has yet to forget.
func (r Record) cutFrom(tx store.Tx, seq int) (Cut, error) {
	cut, marked := r.Cut(), ""
	err := marks.Each(tx, r.ID+"/", ordinal(seq), func(key string, mark Mark) error {
		if cut, marked = (Cut{Turn: mark.Turn}), key; mark.Thread != r.Thread {
			return errAfresh
		}
		return store.Stop
	})
	if err != nil || r.Shared { // a shared thread's turns are marked whenever it is read
		return cut, err
	}
	err = items.Each(tx, r.ID+"/", ordinal(seq), func(key string, item Item) error {
		if key == marked {
			return store.Stop
		} else if item.Kind == User && item.Message == "" {
			cut.Unmarked = strings.TrimSpace(cut.Unmarked + " " + item.Turn)
		}
		return nil
	})
	return cut, err
}

// CheckRerun returns why the chat cannot be run again from the message at seq, or nil.
func (s *Store) CheckRerun(record Record, seq int) error {
	return s.db.View(func(tx store.Tx) error {
		_, err := record.rerunPoint(tx, seq)
		return err
	})
}

func (r Record) rerunPoint(tx store.Tx, seq int) (Cut, error) {
	if item, _, err := items.Get(tx, itemKey(r.ID, seq)); err != nil || item.Kind != User || item.Message != "" {
		return Cut{}, cmp.Or[error](err, problem.New(problem.Invalid, "bad_seq", "Only a message that began a turn can be run again."))
	}
	return r.cutFrom(tx, seq)
}

// rewind drops the items from seq on. The thread is told at its next use, so a
// crash in between cannot leave the model with more than the transcript shows.
func (r *Record) rewind(tx store.Tx, seq int) error {
	cut, err := r.rerunPoint(tx, seq)
	if r.Shared && r.Rewind == "" {
		err = cmp.Or(err, marks.Backward(tx, r.ID+"/", "", func(_ string, mark Mark) error {
			r.Newest = mark.Turn
			return store.Stop
		}))
	}
	r.Rewind, r.Unmarked = cut.Turn, cut.Unmarked
	return cmp.Or(err, items.DeleteAll(tx, r.ID+"/", ordinal(seq)), marks.DeleteAll(tx, r.ID+"/", ordinal(seq)), store.MarkWasted(tx))
}

// removeTexts deletes the long texts of the items from seq on.
func (s *Store) removeTexts(id string, from int) {
	files, _ := os.ReadDir(filepath.Join(s.files, id))
	for _, file := range files {
		if seq, err := strconv.Atoi(file.Name()); err == nil && seq >= from {
			os.Remove(s.textPath(id, seq))
		}
	}
}

// ForkPoint checks that through is the end of a turn, with 0 for the last. It
// returns that seq, and the part of the thread that a fork leaves out.
func (s *Store) ForkPoint(record Record, through int) (seq int, cut Cut, err error) {
	err = s.db.View(func(tx store.Tx) error {
		if seq = through; seq == 0 {
			if seq, err = lastSeq(tx, record.ID); err != nil {
				return err
			}
		}
		if item, _, err := items.Get(tx, itemKey(record.ID, seq)); err != nil || item.Kind != End {
			return cmp.Or[error](err, problem.New(problem.Invalid, "bad_seq", "A chat is forked at the end of a turn."))
		}
		cut, err = record.cutFrom(tx, seq)
		return err
	})
	return seq, cut, err
}

// Fork makes the chat id, on the given thread, as a copy of source up to seq through.
func (s *Store) Fork(source Record, through int, id, thread string) (Chat, error) {
	fork := source.newCopy(id, "Fork of ")
	fork.Thread = thread
	return s.create(fork, func(tx store.Tx) error {
		if now, err := load(tx, source.ID); err != nil || !now.UpdatedAt.Equal(source.UpdatedAt) {
			return cmp.Or[error](err, problem.New(problem.Conflict, "busy", "The chat went on while it was being forked. Try again."))
		}
		return s.copyItems(tx, source, fork, through)
	})
}

// newCopy returns the record of a fork or branch of r, which has r's settings and no thread.
func (r Record) newCopy(id, titlePrefix string) Record {
	copied := Record{Chat: r.Chat, HomeRead: r.HomeRead, HomeInherited: r.HomeInherited, Identity: r.Identity}
	copied.ID = id
	copied.Title = titleOf(titlePrefix + r.Title)
	copied.BranchOf = ""
	copied.Pinned = false
	copied.Archived = false
	copied.Unread = false
	copied.Paused = ""
	copied.Outcome = ""
	copied.Goal = nil
	return copied
}

// copyItems copies source's items up to and including throughSeq to target, with their marks and files.
func (s *Store) copyItems(tx store.Tx, source, target Record, throughSeq int) error {
	defer store.Release(tx)
	var files []string
	for from := 0; from <= throughSeq; {
		// A bucket cannot be written while it is scanned, so copy a page at a time.
		var page []Item
		err := items.Each(tx, source.ID+"/", ordinal(from), func(_ string, item Item) error {
			if item.Seq > throughSeq || len(page) == itemsPerPage {
				return store.Stop
			}
			page = append(page, item)
			return nil
		})
		if err != nil {
			return err
		}
		if len(page) == 0 {
			return fmt.Errorf("chat %s has no item %d", source.ID, throughSeq)
		}
		for _, item := range page {
			from = item.Seq + 1
			files = append(files, item.Images...)
			if item.FullSize > 0 {
				files = append(files, strconv.Itoa(item.Seq))
			}
			if err := target.inherit(tx, source, item); err != nil {
				return err
			}
		}
	}
	files = slices.DeleteFunc(files, func(name string) bool { // the copy lacks what the source lacks
		_, err := os.Lstat(filepath.Join(s.files, source.ID, name))
		return errors.Is(err, fs.ErrNotExist)
	})
	return s.link(source.ID, target.ID, files)
}

func (r Record) inherit(tx store.Tx, source Record, item Item) error {
	mark, marked, err := marks.Get(tx, itemKey(source.ID, item.Seq))
	if marked {
		if mark.Borrowed = mark.Thread != source.Thread || r.Thread == ""; !mark.Borrowed {
			mark.Thread = r.Thread
		}
		err = cmp.Or(err, marks.Put(tx, itemKey(r.ID, item.Seq), mark))
	}
	return cmp.Or(err, items.Put(tx, itemKey(r.ID, item.Seq), item))
}

// link gives files in one folder a second name in another.
func (s *Store) link(from, to string, names []string) error {
	if len(names) == 0 {
		return nil
	}
	if err := os.MkdirAll(filepath.Join(s.files, to), 0o700); err != nil {
		return err
	}
	for _, name := range names {
		if err := os.Link(filepath.Join(s.files, from, name), filepath.Join(s.files, to, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return store.SyncFolder(filepath.Join(s.files, to))
}
