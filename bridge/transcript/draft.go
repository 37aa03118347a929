package transcript

import (
	"cmp"
	"slices"
	"time"

	"codexbridge/bridge/store"
)

const (
	draftLife = 7 * 24 * time.Hour
	// newChat stands in for the id of a chat that has not been made yet.
	newChat = "new"
)

// Draft is a message that one person has not sent yet.
type Draft struct {
	Text   string    `json:"text"`
	Images []string  `json:"images,omitempty"`
	At     time.Time `json:"at,omitzero" jsonschema:"set by the server"`
}

func (d Draft) expired() bool { return time.Since(d.At) > draftLife }

// Draft returns the user's draft for a chat, which is empty if there is none.
func (s *Store) Draft(chat, user string) (draft Draft, err error) {
	err = s.db.View(func(tx store.Tx) error {
		if chat != newChat {
			if _, err := load(tx, chat); err != nil {
				return err
			}
		}
		draft, _, err = drafts.Get(tx, chat+"/"+user)
		return err
	})
	if draft.expired() {
		draft = Draft{}
	}
	return draft, err
}

// SetDraft replaces the user's draft for a chat. An empty one removes it.
func (s *Store) SetDraft(chat, user string, draft Draft) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	old, err := s.Draft(chat, user)
	if err != nil || old.Text == draft.Text && slices.Equal(old.Images, draft.Images) {
		return err
	}
	draft.At = now()
	return s.db.Update(func(tx store.Tx) error {
		if draft.Text == "" && len(draft.Images) == 0 {
			return drafts.Delete(tx, chat+"/"+user)
		}
		return drafts.Put(tx, chat+"/"+user, draft)
	})
}

// Expire removes old drafts and uploads, and the files of uncommitted branches. It writes nothing if there are none.
func (s *Store) Expire() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.expireUploads()
	if err := s.removeUncommittedBranches(); err != nil {
		return err
	}
	var old []string
	err := s.db.View(func(tx store.Tx) error {
		return drafts.Each(tx, "", "", func(key string, draft Draft) error {
			if draft.expired() {
				old = append(old, key)
			}
			return nil
		})
	})
	if err != nil || len(old) == 0 {
		return err
	}
	return s.db.Update(func(tx store.Tx) (err error) {
		for _, key := range old {
			err = cmp.Or(err, drafts.Delete(tx, key))
		}
		return err
	})
}
