package transcript

import (
	"bytes"
	"fmt"

	"codexbridge/bridge/store"
)

// ListUserMessages returns the text of each stored user item of a chat, newest first.
func (s *Store) ListUserMessages(chatID string) ([]string, error) {
	var texts []string
	err := s.db.View(func(tx store.Tx) error {
		return items.Where(tx, chatID+"/", "", containsAny(`"kind":"user"`), func(_ string, item Item) error {
			if item.Kind == User && item.Agent == "" {
				texts = append(texts, item.Text)
			}
			return nil
		})
	})
	if err != nil {
		return nil, fmt.Errorf("list the user messages of chat %s: %w", chatID, err)
	}
	return texts, nil
}

// FindHomeDataWorkspaces returns the set of workspaces in which a chat with HomeRead has changed a file.
func (s *Store) FindHomeDataWorkspaces() (map[string]bool, error) {
	workspaces := map[string]bool{}
	err := s.db.View(func(tx store.Tx) error {
		return chats.Where(tx, "", "", containsAny(`"homeRead":true`), func(_ string, record Record) error {
			if !record.HomeRead || workspaces[record.Workspace] {
				return nil
			}
			mayChangeFiles := containsAny(`"kind":"changes"`, `"kind":"patch"`, `"chart":`)
			return items.Where(tx, record.ID+"/", "", mayChangeFiles, func(_ string, item Item) error {
				if item.Kind == Changed || item.Kind == Patch && item.Status != Declined || item.Chart != nil && item.Chart.File != "" {
					workspaces[record.Workspace] = true
					return store.Stop
				}
				return nil
			})
		})
	})
	if err != nil {
		return nil, fmt.Errorf("find the workspaces with home data: %w", err)
	}
	return workspaces, nil
}

// containsAny returns a test of stored JSON, which spares a scan the decoding of values without any of the fragments.
func containsAny(fragments ...string) func([]byte) bool {
	return func(data []byte) bool {
		for _, fragment := range fragments {
			if bytes.Contains(data, []byte(fragment)) {
				return true
			}
		}
		return false
	}
}
