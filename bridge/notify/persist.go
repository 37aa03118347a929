package notify

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"codexbridge/bridge/store"
)

// pendingBucket holds the notices that have not been delivered, in enqueue order.
const pendingBucket = store.Bucket[pendingNotice]("notice-pending")

// A pendingNotice is the stored form of a notice to one destination.
type pendingNotice struct {
	Destination string    `json:"to"`
	EnqueuedAt  time.Time `json:"at"`
	Key         string    `json:"key,omitempty"`
	Summary     string    `json:"summary"`
	Title       string    `json:"title,omitempty"`
	Text        string    `json:"text,omitempty"` // empty unless Destinations.Text was set
	Chat        string    `json:"chat,omitempty"`
	Urgent      bool      `json:"urgent,omitempty"`
}

func (p pendingNotice) toLetter(storageKey string) *letter {
	notice := Notice{Key: p.Key, Summary: p.Summary, Title: p.Title, Text: p.Text, Chat: p.Chat, Urgent: p.Urgent}
	notice.To.Text = true // p.Text was filtered before it was stored
	l := newLetter(notice, p.Destination)
	l.storageKey = storageKey
	l.enqueuedAt = p.EnqueuedAt
	return l
}

// Enqueue stores notice in tx and starts its delivery when tx commits. Delivery
// resumes after a restart, and is repeated if the process dies between sending
// the notice and deleting its record. notice.Link may be a secret and is ignored.
func (s *Service) Enqueue(tx store.Tx, notice Notice) error {
	bucket, err := tx.CreateBucketIfNotExists([]byte(pendingBucket))
	if err != nil {
		return fmt.Errorf("create bucket %s: %w", pendingBucket, err)
	}
	for _, destination := range s.listRecipients(notice.To) {
		sequence, err := bucket.NextSequence()
		if err != nil {
			return fmt.Errorf("allocate a key in bucket %s: %w", pendingBucket, err)
		}
		storageKey := fmt.Sprintf("%012d", sequence)
		filtered := newLetter(notice, destination)
		pending := pendingNotice{
			Destination: destination, EnqueuedAt: time.Now().UTC(),
			Key: filtered.Key, Summary: filtered.Summary, Title: filtered.Title, Text: filtered.Text, Chat: filtered.Chat, Urgent: filtered.Urgent,
		}
		if err := pendingBucket.Put(tx, storageKey, pending); err != nil {
			return fmt.Errorf("store the notice to %s: %w", destination, err)
		}
		tx.OnCommit(func() { s.post(s.life, pending.toLetter(storageKey)) })
	}
	return nil
}

// loadPending queues the stored notices, each with a new retry period. Run starts their delivery.
func (s *Service) loadPending(tx store.Tx) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := pendingBucket.Each(tx, "", "", func(storageKey string, pending pendingNotice) error {
		s.appendToLaneLocked(s.life, pending.toLetter(storageKey))
		return nil
	})
	if err != nil {
		return fmt.Errorf("load the pending notices: %w", err)
	}
	slices.SortStableFunc(s.history.Deliveries, func(a, b *NoticeDelivery) int { return a.At.Compare(b.At) })
	return nil
}

// PurgeDeletedChats removes the text of deleted chats from the stored notices, which stay pending. Call it before a compaction.
func (s *Service) PurgeDeletedChats() error {
	var stored []pendingNotice
	err := s.DB.View(func(tx store.Tx) (err error) {
		stored, err = pendingBucket.All(tx, "")
		return err
	})
	if err != nil {
		return fmt.Errorf("read the pending notices: %w", err)
	}
	deletedChats := map[string]bool{}
	for _, pending := range stored { // outside a transaction, since IsChatDeleted opens its own
		if pending.Chat != "" && s.IsChatDeleted(pending.Chat) {
			deletedChats[pending.Chat] = true
		}
	}
	if len(deletedChats) == 0 {
		return nil
	}
	if err := s.DB.Update(func(tx store.Tx) error { return clearChatText(tx, deletedChats) }); err != nil {
		return fmt.Errorf("remove deleted chats from the pending notices: %w", err)
	}
	return nil
}

// clearChatText empties Text and Chat in each stored notice about one of chatIDs.
func clearChatText(tx store.Tx, chatIDs map[string]bool) error {
	cleared := map[string]pendingNotice{}
	err := pendingBucket.Each(tx, "", "", func(storageKey string, pending pendingNotice) error {
		if chatIDs[pending.Chat] {
			pending.Text = ""
			pending.Chat = ""
			cleared[storageKey] = pending
		}
		return nil
	})
	if err != nil {
		return err
	}
	for storageKey, pending := range cleared {
		if err := pendingBucket.Put(tx, storageKey, pending); err != nil {
			return err
		}
	}
	return nil
}

// save writes the history and deletes the records of finished notices, in one
// transaction. After a failure, the next call deletes those records.
func (s *Service) save() {
	s.saveMutex.Lock()
	defer s.saveMutex.Unlock()
	s.mu.Lock()
	snapshot := s.snapshotHistoryLocked()
	finished := slices.Clone(s.finished)
	s.mu.Unlock()

	err := s.DB.Update(func(tx store.Tx) error {
		for _, l := range finished {
			if err := pendingBucket.Delete(tx, l.storageKey); err != nil {
				return fmt.Errorf("delete pending notice %s: %w", l.storageKey, err)
			}
		}
		return historyBucket.Put(tx, only, snapshot)
	})
	if err != nil {
		slog.Error("could not store the deliveries of notices", "cause", err)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished = slices.Delete(s.finished, 0, len(finished))
}

// snapshotHistoryLocked omits the pending deliveries that loadPending recreates.
func (s *Service) snapshotHistoryLocked() history {
	snapshot := history{Outcome: s.history.Outcome, Limits: s.snapshotLimitsLocked()}
	for _, delivery := range s.history.Deliveries {
		if !delivery.stored || delivery.Status != Pending {
			snapshot.Deliveries = append(snapshot.Deliveries, new(*delivery))
		}
	}
	return snapshot
}
