package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/time/rate"
)

const (
	maxQueued     = 50 // letters in a lane; a further one pushes the oldest out
	maxDeliveries = 100
	attemptTime   = 20 * time.Second
	firstRetry    = 5 * time.Second // the least that Pushover allows
	longestRetry  = 10 * time.Minute
	patience      = time.Hour // after which a letter is not tried again

	// After a burst, letters go at a pace. A phone's leaves about half of its 500 a
	// day to the rest of the house, whose alarms need them more.
	burst       = 30
	phonePace   = 6 * time.Minute
	channelPace = time.Minute
)

// DeliveryStatus is what became of a notice.
type DeliveryStatus string

const (
	Pending DeliveryStatus = "pending"
	Sent    DeliveryStatus = "sent"
	Failed  DeliveryStatus = "failed"
	Dropped DeliveryStatus = "dropped" // it was out of date before it could be sent
)

// Values lists the statuses.
func (DeliveryStatus) Values() []DeliveryStatus {
	return []DeliveryStatus{Pending, Sent, Failed, Dropped}
}

// NoticeDelivery is one notice to one destination. It keeps no answer or question.
type NoticeDelivery struct {
	At      time.Time      `json:"at"`
	To      string         `json:"to"`
	Summary string         `json:"summary"`
	Title   string         `json:"title,omitempty" jsonschema:"of the task"`
	Chat    string         `json:"chat,omitempty"`
	Status  DeliveryStatus `json:"status" jsonschema:"sent means that Home Assistant or the service took it"`
	Reason  string         `json:"reason,omitempty" jsonschema:"why it has not been sent"`

	stored bool // the notice has a record in pendingBucket while it is pending
}

// An undelivered is why a letter has not arrived, in a sentence that is fit to show and to log.
type undelivered struct {
	reason string
	status DeliveryStatus // Pending if another attempt may succeed
	wait   time.Duration  // the least before that
}

func (u *undelivered) Error() string { return u.reason }

func failure(format string, args ...any) error {
	return &undelivered{fmt.Sprintf(format, args...), Failed, 0}
}

func setback(wait time.Duration, format string, args ...any) error {
	return &undelivered{fmt.Sprintf(format, args...), Pending, wait}
}

var (
	errStopped  = failure("Codex Bridge stopped before it could be sent.")
	errCrowded  = failure("More than %d notices were waiting for this destination.", maxQueued)
	errReplaced = &undelivered{"A newer notice took its place.", Dropped, 0}
	errSettled  = &undelivered{"The request no longer waits.", Dropped, 0}
)

// A lane carries letters to one destination, in order, so that one that is down
// holds up no other. Reminders have their own, since a turn waits for each.
type lane struct {
	pace    *rate.Limiter
	queue   []*letter
	carried bool // a goroutine is emptying it
	stopped bool // the shutdown has left a stored notice pending, so later ones must not be sent before it
}

type laneKey struct {
	to       string
	reminder bool
}

func newLane(to string) *lane {
	pace := rate.Every(channelPace)
	if to == listID {
		pace = rate.Inf
	} else if phoneID.MatchString(to) {
		pace = rate.Every(phonePace)
	}
	return &lane{pace: rate.NewLimiter(pace, burst)}
}

func (s *Service) post(wanted context.Context, l *letter) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.startLaneLocked(s.appendToLaneLocked(wanted, l))
	} else if l.storageKey == "" {
		slog.Warn("a notice was not delivered", "to", l.to, "cause", errStopped)
	}
}

// appendToLaneLocked queues l until ctx ends, and returns its lane.
func (s *Service) appendToLaneLocked(ctx context.Context, l *letter) *lane {
	key := laneKey{l.to, l.reminder}
	if s.lanes[key] == nil {
		s.lanes[key] = newLane(l.to)
	}
	lane := s.lanes[key]
	if l.wanted, l.posted = ctx, time.Now(); l.undoes == nil {
		s.record(l)
	}
	evict := func(i int, why error) {
		s.conclude(lane.queue[i], why)
		lane.queue = slices.Delete(lane.queue, i, i+1)
	}
	if i := slices.IndexFunc(lane.queue, func(old *letter) bool { return l.Key != "" && old.Key == l.Key }); i >= 0 {
		evict(i, errReplaced)
	} else if len(lane.queue) == maxQueued {
		evict(0, errCrowded)
	}
	lane.queue = append(lane.queue, l)
	return lane
}

// startLaneLocked starts the goroutine that delivers the lane's queue, unless it is running.
func (s *Service) startLaneLocked(lane *lane) {
	if lane.carried {
		return
	}
	lane.carried = true
	s.carriers.Go(func() {
		for next := s.take(lane); next != nil; next = s.take(lane) {
			if lane.stopped && next.storageKey != "" {
				continue
			}
			err := s.carry(lane, next)
			if err == errStopped && next.storageKey != "" {
				lane.stopped = true // the next start delivers it
				continue
			}
			s.settle(next, err)
		}
	})
}

func (s *Service) take(lane *lane) (next *letter) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if lane.carried = len(lane.queue) > 0; lane.carried {
		next = lane.queue[0]
		lane.queue = slices.Delete(lane.queue, 0, 1)
	}
	return next
}

// carry tries until the letter has arrived, cannot, or is no longer wanted. At a stop it tries once.
func (s *Service) carry(lane *lane, l *letter) error {
	unwanted := func() error {
		if s.life.Err() != nil {
			return errStopped
		}
		return errSettled
	}
	limiter := cmp.Or(s.getNtfyLimiter(l.to), lane.pace)
	switch {
	case l.undoes != nil:
		if !l.undoes.tried {
			return nil
		}
	case l.reminder && l.wanted.Err() != nil:
		return unwanted()
	case !limiter.Allow():
		s.delay(l, "Many notices have gone to this destination, so it waits its turn.")
		if limiter.Wait(l.wanted) != nil {
			return unwanted()
		}
	}
	l.tried = true
	for wait := firstRetry; ; wait = min(3*wait, longestRetry) {
		err := s.attempt(s.afterlife, l)
		again, _ := errors.AsType[*undelivered](err)
		if again == nil || again.status != Pending || time.Since(l.posted) >= patience {
			return err
		}
		if s.delay(l, again.reason+" It will be tried again."); !pause(l.wanted, max(wait, again.wait)) {
			return unwanted()
		}
	}
}

func (s *Service) attempt(ctx context.Context, l *letter) error {
	ctx, cancel := context.WithTimeout(ctx, attemptTime)
	defer cancel()
	if l.storageKey != "" && l.Chat != "" && s.IsChatDeleted(l.Chat) {
		l.Text = ""
		l.Chat = ""
	}
	switch c := s.channel(l.to); {
	case c != nil:
		return s.toChannel(ctx, c, l)
	case l.to != listID && !phoneID.MatchString(l.to):
		return failure("There is no channel named %s any more.", l.to)
	case s.Core == nil:
		return failure("This server is not connected to a Home Assistant.")
	case l.to == listID:
		return s.toList(ctx, l)
	}
	return s.toPhone(ctx, l)
}

// record lists the letter as pending. The caller holds the lock.
func (s *Service) record(l *letter) {
	l.delivery = &NoticeDelivery{At: l.enqueuedAt, To: l.to, Summary: l.Summary, Chat: l.Chat, Status: Pending, stored: l.storageKey != ""}
	if !l.reminder { // a chat's title is a part of its first message, and goes when the chat does
		l.delivery.Title = l.Title
	}
	all := append(s.history.Deliveries, l.delivery)
	if len(all) > maxDeliveries {
		// The oldest goes, but routine news does not push a recent failure out of sight.
		i := slices.IndexFunc(all[:maxDeliveries/4], func(d *NoticeDelivery) bool { return d.Status == Sent || d.Status == Dropped })
		all = slices.Delete(all, max(i, 0), max(i, 0)+1)
	}
	s.history.Deliveries = all
	s.unsaved.Raise()
	s.Changes.Note(overviewChanged)
}

// delay says why a letter is still pending. That is not worth a write.
func (s *Service) delay(l *letter, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l.delivery != nil {
		l.delivery.Reason = reason
		s.Changes.Note(overviewChanged)
	}
}

// settle records the result of l. It saves at once if a crash would otherwise repeat l or forget its use of ntfy's quota.
func (s *Service) settle(l *letter, err error) {
	s.mu.Lock()
	s.conclude(l, err)
	s.mu.Unlock()
	if l.storageKey != "" || s.getNtfyLimiter(l.to) != nil {
		s.save()
	}
}

// conclude records the letter's end. The caller holds the lock.
func (s *Service) conclude(l *letter, err error) {
	status, reason := Sent, ""
	if why, ok := errors.AsType[*undelivered](err); ok && why.status == Dropped {
		status, reason = Dropped, why.reason
	} else if err != nil {
		status, reason = Failed, err.Error()
		slog.Warn("a notice was not delivered", "to", l.to, "cause", err)
	}
	if l.storageKey != "" {
		s.finished = append(s.finished, l)
	}
	if l.delivery != nil {
		l.delivery.Status, l.delivery.Reason = status, reason
		s.unsaved.Raise()
		s.Changes.Note(overviewChanged)
	}
}
