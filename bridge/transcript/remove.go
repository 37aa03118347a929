package transcript

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"codexbridge/bridge/store"
)

// Remove deletes a chat that is not running. Its threads become orphans.
// An unsaved end is discarded, so that a chat can be deleted on a full disk.
func (s *Store) Remove(id string) error {
	return s.withUnsavedEnd(id, func(*unsavedEnd) error { return s.removeChat(id) })
}

func (s *Store) removeChat(id string) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	err := s.db.Update(func(tx store.Tx) error {
		record, err := load(tx, id)
		if err != nil {
			return err
		}
		own := id + "/"
		if err := record.orphanThreads(tx); err != nil {
			return err
		}
		return cmp.Or(
			chats.Delete(tx, id), recent.Delete(tx, record.recentKey()), unread.Delete(tx, id),
			items.DeleteAll(tx, own, ""), marks.DeleteAll(tx, own, ""), queued.DeleteAll(tx, own, ""),
			running.Delete(tx, id), partials.DeleteAll(tx, own, ""),
			accepted.DeleteAll(tx, own, ""), drafts.DeleteAll(tx, own, ""), store.MarkWasted(tx))
	})
	if err != nil {
		return fmt.Errorf("delete chat %s: %w", id, err)
	}
	s.mu.Lock()
	delete(s.turns, id)
	s.unsavedEnds.Delete(id)
	s.hub.Publish(listTopic, "removed", id)
	s.mu.Unlock()
	return os.RemoveAll(filepath.Join(s.files, id))
}

// IsDeleted reports whether there is no chat with id. It is false if the store cannot be read.
func (s *Store) IsDeleted(id string) bool {
	_, err := s.Get(id)
	return errors.Is(err, errNoChat)
}

// Orphans returns the threads of deleted chats that Codex still holds.
func (s *Store) Orphans() (threads []string, err error) {
	err = s.db.View(func(tx store.Tx) error {
		threads, err = orphans.All(tx, "")
		return err
	})
	return threads, err
}

// Buried records that Codex has deleted an orphan.
func (s *Store) Buried(thread string) error {
	return s.db.Update(func(tx store.Tx) error { return orphans.Delete(tx, thread) })
}
