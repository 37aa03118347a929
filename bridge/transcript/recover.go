package transcript

import (
	"cmp"

	"codexbridge/bridge/store"
)

// recover ends each turn that is marked as running, keeping its partial text.
func (s *Store) recover() error {
	cut := map[string]Item{}
	err := s.db.View(func(tx store.Tx) error {
		return running.Each(tx, "", "", func(id string, message Item) error {
			cut[id] = message
			return nil
		})
	})
	for id, message := range cut {
		if err == nil {
			_, err = s.write(id, func(tx store.Tx, record *Record) error { return interrupt(tx, record, message) }, nil)
		}
	}
	return err
}

func interrupt(tx store.Tx, record *Record, message Item) error {
	parts, err := partials.All(tx, record.ID+"/")
	if err != nil {
		return err
	}
	seq, err := lastSeq(tx, record.ID)
	if err != nil {
		return err
	}
	var b batch
	for _, p := range parts {
		if last := len(b.finished) - 1; last >= 0 && b.finished[last].Seq == p.Seq {
			b.finished[last].Text += p.Text
			continue
		}
		p.Status, p.FullSize, seq = Interrupted, 0, max(seq, p.Seq)
		b.finished = append(b.finished, p)
	}
	b.finished = append(b.finished, endOf(message, Restarted, seq+1))
	record.Outcome, record.Unread = Interrupted, true
	return cmp.Or(b.write(tx, record.ID), running.Delete(tx, record.ID))
}
