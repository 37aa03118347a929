// Package transcript keeps chats, their items and their queues, and shows them live.
//
// A message is on disk before it is acknowledged, and an item before watchers
// see it finished, unless a full disk leaves a turn's end in memory for a while.
// Deltas stay in memory, with the partial text saved every two
// seconds. Open closes whatever turn a crash left running, as interrupted.
package transcript

import (
	"errors"
	"fmt"
	"sync"
	"syscall"
	"time"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/store"
)

// Keys begin with the chat's id and a slash, except where noted.
const (
	chats    = store.Bucket[Record]("chats")  // by id alone
	recent   = store.Bucket[string]("recent") // ids, by shelf and the time of the last change
	items    = store.Bucket[Item]("items")    // finished, by seq
	partials = store.Bucket[Item]("partials") // running, by seq and part; later parts hold only more text
	running  = store.Bucket[Item]("running")  // by id alone: the message that began the turn, without its text
	queued   = store.Bucket[Message]("queued")
	accepted = store.Bucket[bool]("accepted")  // by message id
	marks    = store.Bucket[Mark]("marks")     // by the seq of the message that began the turn
	unread   = store.Bucket[bool]("unread")    // by id alone
	drafts   = store.Bucket[Draft]("drafts")   // by user
	orphans  = store.Bucket[string]("orphans") // Codex's threads that are still to be deleted, by their own id
)

// listTopic carries every chat's summary; each chat's own topic is its id.
const listTopic = ""

// Store holds every chat.
type Store struct {
	db    *store.DB
	files string // a folder for each chat's long texts and images, and one for uploads

	writing sync.Mutex // held from a write until it is published, to keep the two in one order

	mu    sync.Mutex // never held while writing, so no delta waits for the disk
	hub   feed.Hub
	turns map[string]*Turn

	unsavedEnds sync.Map // *unsavedEnd by chat id; changed under mu, and read without it
}

// Open returns the store, with long texts and images kept in the folder files.
func Open(db *store.DB, files string) (*Store, error) {
	s := &Store{db: db, files: files, turns: map[string]*Turn{}}
	err := s.recover()
	if errors.Is(err, syscall.ENOSPC) && db.SpendReserve() { // or nobody could get in to make room
		err = s.recover()
	}
	if err != nil {
		return nil, fmt.Errorf("close the turns that were cut off: %w", err)
	}
	return s, nil
}

// ordinal spells n so that keys sort as numbers do.
func ordinal[N int | int64](n N) string { return fmt.Sprintf("%016x", n) }

func itemKey(chat string, seq int) string { return chat + "/" + ordinal(seq) }

func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }
