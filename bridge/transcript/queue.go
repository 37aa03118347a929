package transcript

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

// MaxQueue is how many messages can wait in one chat.
const MaxQueue = 8

// Message is what a person sent, before its turn begins.
type Message struct {
	ID          string    `json:"id"`
	Text        string    `json:"text"`
	At          time.Time `json:"at"`
	Images      []string  `json:"images,omitempty"`
	Intent      Intent    `json:"intent,omitempty"`
	TokenBudget int       `json:"tokenBudget,omitempty"`
	Replaces    int       `json:"replaces,omitempty"`
	Steers      string    `json:"steers,omitempty" jsonschema:"the turn that it is meant to steer; if that ends first, it runs next"`
	Held        bool      `json:"held,omitempty" jsonschema:"it is being edited, and does not start until its holds end"`
}

// Intent is what a message asks for, if not simply an answer.
type Intent string

const (
	Compact    Intent = "compact"
	Implement  Intent = "implement"
	SetGoal    Intent = "goal"
	ResumeGoal Intent = "resumeGoal"
)

// Values lists the intents.
func (Intent) Values() []Intent { return []Intent{Compact, Implement, SetGoal, ResumeGoal} }

var errNotQueued = problem.New(problem.NotFound, "not_found", "That message is no longer waiting.")

// Accepted reports whether the chat has ever taken the message with this id.
func (s *Store) Accepted(id, message string) (found bool, err error) {
	err = s.db.View(func(tx store.Tx) error {
		_, found, err = accepted.Get(tx, id+"/"+message)
		return err
	})
	return found, err
}

// Queue returns the chat's waiting messages, in order.
func (s *Store) Queue(id string) (queue []Message, err error) {
	err = s.db.View(func(tx store.Tx) error {
		if _, err = load(tx, id); err == nil {
			queue, err = queued.All(tx, id+"/")
		}
		return err
	})
	return queue, err
}

// Enqueue puts the message at the end of the chat's queue.
func (s *Store) Enqueue(id string, message Message) error {
	var queue []Message
	_, err := s.write(id, func(tx store.Tx, record *Record) (err error) {
		if queue, err = queued.All(tx, id+"/"); err != nil {
			return err
		}
		if len(queue) >= MaxQueue {
			return problem.New(problem.Conflict, "queue_full", "%d messages are already waiting in this chat. Remove one, or wait for the turn to end.", MaxQueue)
		}
		message.At = now()
		queue = append(queue, message)
		if err := record.accept(tx, message); err != nil {
			return err
		}
		// Ordered by a count, not by the clock, which a small board may set back.
		record.Queued++
		return queued.Put(tx, id+"/"+ordinal(record.Queued), message)
	}, func() { s.hub.Publish(id, "queue", queue) })
	return err
}

// Requeue changes a waiting message, which keeps its place.
func (s *Store) Requeue(id, message string, edit func(*Message) error) error {
	var queue []Message
	_, err := s.write(id, func(tx store.Tx, _ *Record) error {
		found, edited := "", Message{}
		err := queued.Each(tx, id+"/", "", func(key string, waiting Message) (err error) {
			if waiting.ID == message {
				err = edit(&waiting)
				found, edited = key, waiting
			}
			queue = append(queue, waiting)
			return err
		})
		if err != nil || found == "" {
			return cmp.Or[error](err, errNotQueued)
		}
		return queued.Put(tx, found, edited)
	}, func() { s.hub.Publish(id, "queue", queue) })
	return err
}

// SetHeld sets Held on a waiting message. It writes nothing if the value is unchanged.
func (s *Store) SetHeld(chatID, messageID string, held bool) error {
	queue, err := s.Queue(chatID)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(queue, func(message Message) bool { return message.ID == messageID && message.Held == held }) {
		return nil
	}
	return s.Requeue(chatID, messageID, func(message *Message) error {
		message.Held = held
		return nil
	})
}

// Dequeue removes a waiting message.
func (s *Store) Dequeue(id, message string) error {
	var queue []Message
	_, err := s.write(id, func(tx store.Tx, _ *Record) (err error) {
		if queue, err = unqueue(tx, id, message); err == nil && queue == nil {
			err = errNotQueued
		}
		return err
	}, func() { s.hub.Publish(id, "queue", queue) })
	return err
}

// unqueue removes the message and returns those that remain, or nil if it was not there.
func unqueue(tx store.Tx, id, message string) ([]Message, error) {
	rest, found := []Message{}, ""
	err := queued.Each(tx, id+"/", "", func(key string, waiting Message) error {
		if waiting.ID == message {
			found = key
		} else {
			rest = append(rest, waiting)
		}
		return nil
	})
	if err != nil || found == "" {
		return nil, err
	}
	return rest, queued.Delete(tx, found)
}

func (r *Record) accept(tx store.Tx, message Message) error {
	r.Title, r.UpdatedAt = cmp.Or(r.Title, titleOf(message.Text), "Image"), now()
	r.Archived, r.Unread = false, false
	return accepted.Put(tx, r.ID+"/"+message.ID, true)
}

// Queued returns the ids of the chats that hold a waiting message, longest wait first.
func (s *Store) Queued() ([]string, error) {
	since := map[string]time.Time{}
	err := s.db.View(func(tx store.Tx) error {
		return queued.Backward(tx, "", "", func(key string, message Message) error {
			id, _, _ := strings.Cut(key, "/")
			since[id] = message.At
			return nil
		})
	})
	return slices.SortedFunc(maps.Keys(since), func(a, b string) int { return since[a].Compare(since[b]) }), err
}
