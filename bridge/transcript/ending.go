package transcript

import (
	"strings"
	"time"

	"codexbridge/bridge/store"
)

// Ending is how a turn went.
type Ending struct {
	Began  time.Time
	End    Item   // empty if the turn has not ended, or has been dropped by a rerun
	Answer string // the last one of the chat's own thread, whole
}

// Ending looks up the turn that the message with this id began.
func (s *Store) Ending(id, turn string) (ending Ending, err error) {
	err = s.withUnsavedEnd(id, func(unsaved *unsavedEnd) (err error) {
		ending, err = s.readStoredEnding(id, turn)
		s.addUnsavedEnding(&ending, unsaved, turn)
		return err
	})
	return ending, err
}

func (s *Store) readStoredEnding(id, turn string) (ending Ending, err error) {
	var answer Item
	err = s.db.View(func(tx store.Tx) error {
		return items.Backward(tx, id+"/", "", func(_ string, item Item) error {
			switch {
			case item.Turn != turn:
			case item.Kind == End:
				ending.End = item
			case item.Kind == Answer && item.Agent == "" && answer.Seq == 0:
				answer = item
			case item.Kind == User && item.Message == "":
				ending.Began = item.At
				return store.Stop
			}
			return nil
		})
	})
	ending.Answer = answer.Text // which is never cut
	return ending, err
}

const excerptSize = 4 << 10

// Excerpt returns as much of text as belongs in an item's minor field.
func Excerpt(text string) string {
	if len(text) <= excerptSize {
		return text
	}
	return strings.ToValidUTF8(text[:excerptSize], "") + "…"
}
