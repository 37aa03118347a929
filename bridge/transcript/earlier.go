package transcript

import (
	"cmp"

	"codexbridge/bridge/store"
)

// Earlier is an item of a conversation that took place elsewhere.
type Earlier struct {
	Item
	Pictures [][]byte
}

// Inherit makes a chat that begins with those items. If its id is taken, it returns that chat instead.
func (s *Store) Inherit(record Record, past []Earlier) (Chat, error) {
	return s.create(record, func(tx store.Tx) error {
		for i, p := range past {
			p.Seq = i + 1
			if err := cmp.Or(s.spill(record.ID, &p.Item), s.attach(record.ID, &p.Item, p.Pictures)); err != nil {
				return err
			}
			if err := items.Put(tx, itemKey(record.ID, p.Seq), p.Item); err != nil {
				return err
			}
		}
		return nil
	})
}

// BySession returns the ids of a workspace's chats, by Claude Code's session.
func (s *Store) BySession(workspace string) (map[string]string, error) {
	ids := map[string]string{}
	return ids, s.db.View(func(tx store.Tx) error {
		records, err := inWorkspace(tx, workspace)
		for _, record := range records {
			ids[record.Session] = record.ID
		}
		return err
	})
}
