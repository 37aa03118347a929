package transcript

import (
	"bytes"
	"encoding/json"
	"fmt"

	"codexbridge/bridge/store"
)

func inWorkspace(tx store.Tx, name string) (records []Record, err error) {
	spelled, _ := json.Marshal(name)
	field := append([]byte(`"workspace":`), spelled...)
	err = chats.Where(tx, "", "", func(data []byte) bool { return bytes.Contains(data, field) }, func(_ string, record Record) error {
		if record.Workspace == name {
			records = append(records, record)
		}
		return nil
	})
	return records, err
}

// CountIn returns how many chats work in a workspace, archived ones included.
func (s *Store) CountIn(workspace string) (n int, err error) {
	err = s.db.View(func(tx store.Tx) error {
		records, err := inWorkspace(tx, workspace)
		n = len(records)
		return err
	})
	return n, err
}

// Relocate has a workspace's chats follow it to a new name, all or none. With
// an empty name it has been deleted: they go to the archive, and their queues pause.
func (s *Store) Relocate(from, to string) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	var moved []Record
	err := s.db.Update(func(tx store.Tx) (err error) {
		if moved, err = inWorkspace(tx, from); err != nil {
			return err
		}
		for i, before := range moved {
			record := &moved[i]
			if to != "" {
				record.Workspace = to
			} else {
				record.Archived, record.Unread, record.Paused = true, false, "The chat's workspace was deleted."
			}
			if err := record.derive(tx); err != nil {
				return err
			}
			if err := record.put(tx, before); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("move the chats of workspace %q: %w", from, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, record := range moved {
		s.hub.Publish(listTopic, "chat", record.Chat)
	}
	return nil
}
