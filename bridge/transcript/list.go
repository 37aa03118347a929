package transcript

import (
	"slices"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/store"
)

// ChatPage is a part of a list: pinned chats first, then the most recently active.
type ChatPage struct {
	Chats []Chat `json:"chats"`
	Next  string `json:"next,omitempty" jsonschema:"pass as before to get the next page"`
}

const chatsPerPage = 100

// The shelves begin the keys of the recent bucket. Read backward, the archive comes last.
const (
	archiveShelf = "a"
	mainShelf    = "m"
)

func (r Record) recentKey() string {
	shelf := mainShelf + "0"
	if r.Archived {
		shelf = archiveShelf
	} else if r.Pinned {
		shelf = mainShelf + "1"
	}
	return shelf + ordinal(r.UpdatedAt.UnixMicro()) + r.ID
}

// List returns the page of the main list, or of the archive, that follows the cursor before.
func (s *Store) List(archived bool, before string) (page ChatPage, err error) {
	shelf := mainShelf
	if archived {
		shelf = archiveShelf
	}
	page.Chats = []Chat{}
	err = s.db.View(func(tx store.Tx) error {
		last := ""
		return recent.Backward(tx, shelf, before, func(key, id string) error {
			if len(page.Chats) == chatsPerPage {
				page.Next = last
				return store.Stop
			}
			record, err := load(tx, id)
			page.Chats, last = append(page.Chats, s.applyUnsavedEnd(record).Chat), key[len(shelf):]
			return err
		})
	})
	return page, err
}

// WatchList sends r the first page as "chats", then each changed "chat" and
// the id of each that is "removed".
func (s *Store) WatchList(r *feed.Reader) (leave func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	page, err := s.List(false, "")
	if err != nil {
		return nil, err
	}
	return s.hub.Join(listTopic, r, "chats", page), nil
}

// Inbox returns the chats named in asking, then the unread ones, newest first.
func (s *Store) Inbox(asking []string) (inbox []Chat, err error) {
	inbox = []Chat{}
	err = s.db.View(func(tx store.Tx) error {
		seen := map[string]bool{}
		add := func(id string, _ bool) error {
			record, found, err := chats.Get(tx, id)
			if found && !seen[id] {
				inbox, seen[id] = append(inbox, s.applyUnsavedEnd(record).Chat), true
			}
			return err
		}
		for _, id := range asking {
			if err := add(id, true); err != nil {
				return err
			}
		}
		first := len(inbox)
		err := unread.Each(tx, "", "", add)
		slices.SortFunc(inbox[first:], func(a, b Chat) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
		return err
	})
	return inbox, err
}
