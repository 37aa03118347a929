package transcript

import (
	"cmp"
	"fmt"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

var errNoChat = problem.New(problem.NotFound, "not_found", "No chat has that id.")

func load(tx store.Tx, id string) (Record, error) {
	record, found, err := chats.Get(tx, id)
	if err == nil && !found {
		err = errNoChat
	}
	return record, err
}

// Create stores a new chat. If its id is taken, it returns that chat instead.
func (s *Store) Create(chat Chat) (Chat, error) {
	return s.create(Record{Chat: chat}, func(store.Tx) error { return nil })
}

func (s *Store) create(record Record, fill func(store.Tx) error) (Chat, error) {
	chat := record.Chat
	s.writing.Lock()
	defer s.writing.Unlock()
	if existing, err := s.Get(chat.ID); err != errNoChat {
		return existing.Chat, err
	}
	chat.State, chat.CreatedAt = Idle, now()
	chat.UpdatedAt = chat.CreatedAt
	record.Chat = chat
	err := s.db.Update(func(tx store.Tx) error {
		if err := fill(tx); err != nil {
			return err
		}
		return record.put(tx, Record{})
	})
	if err != nil {
		return Chat{}, fmt.Errorf("create chat: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hub.Publish(listTopic, "chat", chat)
	return chat, nil
}

// Get returns one chat.
func (s *Store) Get(id string) (record Record, err error) {
	err = s.db.View(func(tx store.Tx) error {
		record, err = load(tx, id)
		return err
	})
	return s.applyUnsavedEnd(record), err
}

// Update changes a chat's record.
func (s *Store) Update(id string, edit func(*Record)) (Record, error) {
	return s.write(id, func(_ store.Tx, record *Record) error {
		edit(record)
		return nil
	}, nil)
}

// write saves the chat's unsaved end, if it has one, and then calls writeRecord.
func (s *Store) write(id string, change func(store.Tx, *Record) error, announce func()) (Record, error) {
	if err := s.SaveUnsavedEnd(id); err != nil {
		return Record{}, err
	}
	return s.writeRecord(id, change, announce)
}

// writeRecord runs change in a transaction and keeps what is derived from it true.
// Then, under the live lock, it calls announce and publishes what differs.
func (s *Store) writeRecord(id string, change func(store.Tx, *Record) error, announce func()) (record Record, err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	var before Record
	err = s.db.Update(func(tx store.Tx) error {
		if before, err = load(tx, id); err != nil {
			return err
		}
		record = before
		if err := change(tx, &record); err != nil {
			return err
		}
		if err := record.derive(tx); err != nil || record == before {
			return err
		}
		return record.put(tx, before)
	})
	if err != nil {
		return Record{}, fmt.Errorf("save chat %s: %w", id, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if announce != nil {
		announce()
	}
	if record.Chat != before.Chat {
		s.hub.Publish(listTopic, "chat", record.Chat)
	}
	return record, nil
}

// put stores the record, and moves it in the indexes from where before was.
func (r Record) put(tx store.Tx, before Record) (err error) {
	if key := r.recentKey(); key != before.recentKey() {
		err = cmp.Or(recent.Delete(tx, before.recentKey()), recent.Put(tx, key, r.ID))
	}
	if r.Unread && !before.Unread {
		err = cmp.Or(err, unread.Put(tx, r.ID, true))
	} else if !r.Unread && before.Unread {
		err = cmp.Or(err, unread.Delete(tx, r.ID))
	}
	return cmp.Or(err, chats.Put(tx, r.ID, r))
}

// derive sets the fields that follow from the chat's turn and queue.
func (r *Record) derive(tx store.Tx) error {
	_, busy, err := running.Get(tx, r.ID)
	r.deriveState(busy, queued.Any(tx, r.ID+"/"))
	return err
}

func (r *Record) deriveState(busy, waiting bool) {
	if !waiting {
		r.Paused = ""
	}
	if !busy && r.Goal != nil && r.Goal.Status == "active" { // a goal moves only inside a turn
		paused := *r.Goal
		paused.Status, r.Goal = "paused", &paused
	}
	switch {
	case busy:
		r.State = Busy
	case waiting && r.Paused == "":
		r.State = Waiting
	default:
		r.State = Idle
	}
}
