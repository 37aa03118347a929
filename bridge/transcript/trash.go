package transcript

import (
	"fmt"
	"time"

	"codexbridge/bridge/store"
)

// A trashedChat is a chat's state from before its workspace was moved to the trash.
type trashedChat struct {
	ChatID    string    `json:"chatId"`
	TrashKey  string    `json:"trashKey"`
	Archived  bool      `json:"archived,omitempty"`
	UpdatedAt time.Time `json:"updatedAt"`
}

const trashedChats = store.Bucket[trashedChat]("trashed-chats") // by chat

// ArchiveTrashedWorkspace archives a workspace's chats, and records their state for RestoreTrashedWorkspace.
// A chat that is unchanged since an earlier workspace of the same name was trashed stays with that one.
func (s *Store) ArchiveTrashedWorkspace(name, trashKey string) error {
	err := s.db.Update(func(tx store.Tx) error {
		records, err := inWorkspace(tx, name)
		if err != nil {
			return err
		}
		for _, record := range records {
			earlier, found, err := trashedChats.Get(tx, record.ID)
			if err != nil {
				return err
			}
			if found && earlier.UpdatedAt.Equal(record.UpdatedAt) {
				continue
			}
			state := trashedChat{ChatID: record.ID, TrashKey: trashKey, Archived: record.Archived, UpdatedAt: record.UpdatedAt}
			if err := trashedChats.Put(tx, record.ID, state); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("record the chats of workspace %q: %w", name, err)
	}
	return s.Relocate(name, "")
}

// RestoreTrashedWorkspace moves the chats recorded under trashKey to the workspace name, and unarchives those that
// were archived with it. A chat that has continued in another workspace stays there. An empty name only drops the records.
func (s *Store) RestoreTrashedWorkspace(trashKey, name string) error {
	var states []trashedChat
	err := s.db.View(func(tx store.Tx) error {
		return trashedChats.Each(tx, "", "", func(_ string, state trashedChat) error {
			if state.TrashKey == trashKey {
				states = append(states, state)
			}
			return nil
		})
	})
	if err != nil {
		return fmt.Errorf("load the chats of %s: %w", trashKey, err)
	}
	if len(states) == 0 {
		return nil
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	var restored []Record
	err = s.db.Update(func(tx store.Tx) error {
		for _, state := range states {
			if err := trashedChats.Delete(tx, state.ChatID); err != nil {
				return err
			}
			before, found, err := chats.Get(tx, state.ChatID)
			if err != nil {
				return err
			}
			if !found || name == "" || !before.UpdatedAt.Equal(state.UpdatedAt) {
				continue
			}
			record := before
			record.Workspace = name
			record.Archived = before.Archived && state.Archived
			if record.Paused != "" {
				record.Paused = "The chat's workspace was deleted and then restored."
			}
			if err := record.put(tx, before); err != nil {
				return err
			}
			restored = append(restored, record)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("restore the chats of workspace %q: %w", name, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, record := range restored {
		s.hub.Publish(listTopic, "chat", record.Chat)
	}
	return nil
}
