package transcript

import (
	"cmp"
	"sync"

	"codexbridge/bridge/store"
)

// An unsavedEnd is the end of a turn that watchers have seen and that is not
// on disk yet. The stored chat still reads as running. A chat has at most one,
// because every later write to the chat saves it first.
type unsavedEnd struct {
	turn     *Turn
	outcome  Item
	pause    string
	hasQueue bool

	saving sync.Mutex // held while it is saved or discarded
}

// EndInMemory ends the turn for watchers and readers after End has failed, as
// on a full disk. The caller retries SaveUnsavedEnd until that succeeds.
func (t *Turn) EndInMemory(outcome Item, pause string) {
	s := t.store
	unsaved := &unsavedEnd{turn: t, outcome: t.closeItems(outcome), pause: pause}
	s.writing.Lock()
	defer s.writing.Unlock()
	var record Record
	readErr := s.db.View(func(tx store.Tx) (err error) {
		unsaved.hasQueue = queued.Any(tx, t.chat+"/")
		record, err = load(tx, t.chat)
		return err
	})

	s.mu.Lock()
	defer s.mu.Unlock()
	s.unsavedEnds.Store(t.chat, unsaved)
	for _, e := range t.entries {
		// Its files are not written yet, so it shows a preview and no images.
		e.Item = *e.final
		e.text = []byte(preview(e.Kind, e.Text))
		e.FullSize = 0
		e.shown = true
	}
	// Without a final item, this entry is shown but never collected for a save.
	t.entries = append(t.entries, &entry{Item: unsaved.outcome, text: []byte(unsaved.outcome.Text), shown: true})
	for _, e := range t.entries {
		s.hub.Publish(t.chat, "item", e.view())
	}
	if readErr == nil {
		s.hub.Publish(listTopic, "chat", s.applyUnsavedEnd(record).Chat)
	}
}

func (s *Store) getUnsavedEnd(id string) *unsavedEnd {
	value, _ := s.unsavedEnds.Load(id)
	unsaved, _ := value.(*unsavedEnd)
	return unsaved
}

// SaveUnsavedEnd writes what EndInMemory has left in memory for the chat, if anything.
func (s *Store) SaveUnsavedEnd(id string) error {
	return s.withUnsavedEnd(id, func(unsaved *unsavedEnd) error {
		if unsaved == nil {
			return nil
		}
		return unsaved.turn.commitEnd(unsaved.outcome, unsaved.pause)
	})
}

// withUnsavedEnd calls use with the chat's unsaved end, or nil. Nothing else saves it meanwhile.
func (s *Store) withUnsavedEnd(id string, use func(*unsavedEnd) error) error {
	unsaved := s.getUnsavedEnd(id)
	if unsaved == nil {
		return use(nil)
	}
	unsaved.saving.Lock()
	defer unsaved.saving.Unlock()
	if s.getUnsavedEnd(id) != unsaved {
		return use(nil)
	}
	return use(unsaved)
}

// applyUnsavedEnd returns record as it will be once its chat's unsaved end is on disk.
func (s *Store) applyUnsavedEnd(record Record) Record {
	unsaved := s.getUnsavedEnd(record.ID)
	if unsaved == nil {
		return record
	}
	record.applyOutcome(unsaved.outcome, unsaved.pause)
	record.deriveState(false, unsaved.hasQueue)
	return record
}

func (r *Record) applyOutcome(outcome Item, pause string) {
	r.Outcome = outcome.Status
	r.Paused = cmp.Or(pause, r.Paused)
	r.UpdatedAt = outcome.At
	r.Unread = outcome.Status != Stopped
}

// addUnsavedEnding completes ending if the turn's end is only in memory.
func (s *Store) addUnsavedEnding(ending *Ending, unsaved *unsavedEnd, turn string) {
	if unsaved == nil || unsaved.outcome.Turn != turn {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	ending.End = unsaved.outcome
	for _, e := range unsaved.turn.entries {
		if e.Kind == Answer && e.Agent == "" {
			ending.Answer = e.Text
		}
	}
}
