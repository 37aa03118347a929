package transcript

import (
	"bytes"
	"cmp"
	"errors"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

// Changes sums up what a turn did to its workspace.
type Changes struct {
	ID    string `json:"id" jsonschema:"of the record, which a fork shares with its source"`
	Count int    `json:"count" jsonschema:"of files"`
}

var errNoChanges = problem.New(problem.NotFound, "no_changes", "That turn changed no files.")

// ChangesAt returns the changes of the turn that holds the item at seq, or for 0, of the last turn.
func (s *Store) ChangesAt(id string, seq int) (changes Changes, err error) {
	err = s.db.View(func(tx store.Tx) (err error) {
		if seq == 0 {
			seq, err = lastSeq(tx, id)
		}
		named, known, failed := items.Get(tx, itemKey(id, seq))
		if err = cmp.Or(err, failed); err != nil || !known {
			return cmp.Or[error](err, errNoChanges)
		}
		if named.Kind == End { // the changes come just before it
			seq--
		}
		err = items.Each(tx, id+"/", ordinal(seq), func(_ string, item Item) error {
			if item.Changes != nil && item.Turn == named.Turn {
				changes = *item.Changes
			}
			if item.Kind == End {
				return store.Stop
			}
			return nil
		})
		if changes.ID == "" {
			return cmp.Or[error](err, errNoChanges)
		}
		return err
	})
	return changes, err
}

// ListChangeIDsFrom returns the record ids of the turn that holds the item at seq, or for 0 the last turn, and of all later turns, oldest first.
func (s *Store) ListChangeIDsFrom(chatID string, seq int) (recordIDs []string, err error) {
	err = s.db.View(func(tx store.Tx) (err error) {
		if seq == 0 {
			if seq, err = lastSeq(tx, chatID); err != nil {
				return err
			}
		}
		first, found, err := items.Get(tx, itemKey(chatID, seq))
		if err != nil {
			return err
		}
		if !found {
			return errNoChanges
		}
		if first.Kind == End { // the changes come just before it
			seq--
		}
		return items.Each(tx, chatID+"/", ordinal(seq), func(_ string, item Item) error {
			if item.Changes != nil {
				recordIDs = append(recordIDs, item.Changes.ID)
			}
			return nil
		})
	})
	return recordIDs, err
}

// FindChangeOwners maps the id of each record that a chat of the workspace lists to one such chat.
func (s *Store) FindChangeOwners(workspaceName string) (map[string]string, error) {
	owners := map[string]string{}
	hasChanges := func(data []byte) bool { return bytes.Contains(data, []byte(`"changes":{`)) }
	return owners, s.db.View(func(tx store.Tx) error {
		defer store.Release(tx)
		records, err := inWorkspace(tx, workspaceName)
		if err != nil {
			return err
		}
		for _, record := range records {
			err := items.Where(tx, record.ID+"/", "", hasChanges, func(_ string, item Item) error {
				if item.Changes != nil {
					owners[item.Changes.ID] = record.ID
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// AddChanges puts the item before the end of a turn that a crash cut off, unless
// that turn has its changes already. Call it before anyone watches or runs the chat.
func (s *Store) AddChanges(id, turn string, item Item) error {
	if _, err := s.ChangesAt(id, 0); !errors.Is(err, errNoChanges) {
		return err
	}
	_, err := s.write(id, func(tx store.Tx, _ *Record) error {
		seq, err := lastSeq(tx, id)
		end, _, failed := items.Get(tx, itemKey(id, seq))
		if err = cmp.Or(err, failed); err != nil || end.Kind != End || end.Turn != turn {
			return err
		}
		item.Seq, item.Turn, item.At, end.Seq = seq, turn, end.At, seq+1
		return cmp.Or(items.Put(tx, itemKey(id, item.Seq), item), items.Put(tx, itemKey(id, end.Seq), end))
	}, nil)
	return err
}

// Exists is false only if the chat is surely gone.
func (s *Store) Exists(id string) bool {
	_, err := s.Get(id)
	return !errors.Is(err, errNoChat)
}
