package chat

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
)

const (
	// holdDuration exceeds one minute, the interval at which a browser runs a background tab's timers.
	holdDuration       = 75 * time.Second
	maxHoldsPerMessage = 8
)

// A queuedMessageKey identifies a message in a chat's queue.
type queuedMessageKey struct{ chatID, messageID string }

// A messageHold is one client's lease on a queued message. The holds in memory decide what may start.
// Message.Held shows them to clients, and carries them over a restart.
type messageHold struct{ expiry *time.Timer }

// HoldMessage keeps a queued message, and so those behind it, from starting or steering until
// ReleaseMessage is called with the same holdID or holdDuration has passed. A repeat renews the hold.
func (s *Service) HoldMessage(chatID, messageID, holdID string) error {
	if len(holdID) > 64 || !idPattern.MatchString(holdID) {
		return problem.New(problem.Invalid, "bad_hold_id", "A hold's id is up to 64 letters, digits, hyphens and underscores.")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running[chatID].holds(messageID) {
		return errTaken
	}
	key := queuedMessageKey{chatID, messageID}
	if s.messageHolds[key][holdID] == nil && len(s.messageHolds[key]) >= maxHoldsPerMessage {
		return problem.New(problem.TooMany, "too_many_holds", "That message is already open in %d editors. Close one first.", maxHoldsPerMessage)
	}
	if err := s.Transcripts.SetHeld(chatID, messageID, true); err != nil {
		return fmt.Errorf("hold message %s: %w", messageID, err)
	}
	s.addHoldLocked(key, holdID)
	return nil
}

// ReleaseMessage ends the hold with holdID.
func (s *Service) ReleaseMessage(chatID, messageID, holdID string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := queuedMessageKey{chatID, messageID}
	if s.messageHolds[key][holdID] == nil && s.messageHolds[key][restoredHoldID] == nil {
		return problem.New(problem.NotFound, "not_found", "That message has no hold with that id.")
	}
	s.removeHoldLocked(key, holdID)
	return nil
}

// restoreHoldsLocked holds the messages of chatIDs that were held at the last stop, until their editors reconnect.
func (s *Service) restoreHoldsLocked(chatIDs []string) error {
	for _, chatID := range chatIDs {
		queue, err := s.Transcripts.Queue(chatID)
		if err != nil {
			return fmt.Errorf("read the queue of chat %s: %w", chatID, err)
		}
		for _, message := range queue {
			if message.Held {
				s.addHoldLocked(queuedMessageKey{chatID, message.ID}, restoredHoldID)
			}
		}
	}
	return nil
}

// restoredHoldID stands for the holds from before a restart. The first hold that a client renews or releases replaces it.
const restoredHoldID = ""

func (s *Service) isHeldLocked(chatID, messageID string) bool {
	return len(s.messageHolds[queuedMessageKey{chatID, messageID}]) > 0
}

func (s *Service) addHoldLocked(key queuedMessageKey, holdID string) {
	s.deleteHoldLocked(key, holdID)
	if s.messageHolds == nil {
		s.messageHolds = map[queuedMessageKey]map[string]*messageHold{}
	}
	if s.messageHolds[key] == nil {
		s.messageHolds[key] = map[string]*messageHold{}
	}
	hold := new(messageHold)
	hold.expiry = time.AfterFunc(holdDuration, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.messageHolds[key][holdID] == hold && s.life.Err() == nil {
			s.removeHoldLocked(key, holdID)
		}
	})
	s.messageHolds[key][holdID] = hold
}

// deleteHoldLocked forgets the hold with holdID, and the restored one.
func (s *Service) deleteHoldLocked(key queuedMessageKey, holdID string) {
	for _, id := range []string{holdID, restoredHoldID} {
		if hold := s.messageHolds[key][id]; hold != nil {
			hold.expiry.Stop()
			delete(s.messageHolds[key], id)
		}
	}
}

// removeHoldLocked ends a hold, and lets the queue move if it was the message's last.
func (s *Service) removeHoldLocked(key queuedMessageKey, holdID string) {
	s.deleteHoldLocked(key, holdID)
	if len(s.messageHolds[key]) > 0 {
		return
	}
	delete(s.messageHolds, key)
	queue, err := s.Transcripts.Queue(key.chatID)
	if err != nil || !slices.ContainsFunc(queue, func(message transcript.Message) bool { return message.ID == key.messageID }) {
		return // the chat or the message has been deleted
	}
	if err := s.Transcripts.SetHeld(key.chatID, key.messageID, false); err != nil {
		slog.Error("could not store the release of a queued message", "cause", err)
	}
	if running := s.running[key.chatID]; running != nil {
		running.nudge() // the message may be meant to steer it
	}
	s.join(key.chatID)
}
