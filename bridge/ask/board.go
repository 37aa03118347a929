package ask

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/problem"
)

// remembered is how many answers are kept, to recognise repeats and latecomers.
const remembered = 256

type waiting struct {
	Request
	deliver func(Answer) error
}

type settled struct {
	id, requestID string
	decision      Decision
	kind          Kind
}

// describeOutcome returns what happened to the request, as a participle.
func (s settled) describeOutcome() string {
	switch {
	case s.decision == Decline:
		return "declined"
	case s.kind == Questions || s.kind == Form:
		return "answered"
	}
	return "allowed"
}

// Board is the list of open requests. The zero value is ready.
type Board struct {
	answering sync.Mutex // one answer at a time, delivery included

	mu      sync.Mutex
	hub     feed.Hub
	open    []waiting
	settled []settled
}

// Post lists the request until it is answered or withdrawn. An answer counts
// only once deliver has taken it; otherwise the person gets the error and the
// request stays.
func (b *Board) Post(request Request, deliver func(Answer) error) (withdraw func()) {
	id := uuid.NewString()
	request.ID, request.CreatedAt = id, time.Now().UTC()
	if request.Offers == nil {
		request.Offers = request.usualOffers()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.open = append(b.open, waiting{request, deliver})
	b.hub.Publish("", "requests", b.list())
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.take(id)
	}
}

// Ask posts the request and waits for its answer, or until ctx ends.
func (b *Board) Ask(ctx context.Context, request Request) (Answer, error) {
	answered := make(chan Answer, 1)
	defer b.Post(request, func(answer Answer) error {
		answered <- answer
		return nil
	})()
	select {
	case answer := <-answered:
		return answer, nil
	case <-ctx.Done():
		return Answer{}, ctx.Err()
	}
}

// Answer settles the request with the given id.
func (b *Board) Answer(id string, answer Answer) error {
	if !slices.Contains(answer.Decision.Values(), answer.Decision) {
		return problem.New(problem.Invalid, "bad_decision", "The decision must be accept, acceptForTurn, acceptForChat, acceptAlways or decline.")
	}
	b.answering.Lock()
	defer b.answering.Unlock()
	outcome := settled{id: id, requestID: answer.RequestID, decision: answer.Decision}
	w, err := b.find(outcome)
	if w == nil {
		return err
	}
	if answer, err = w.check(answer); err == nil {
		err = w.deliver(answer)
	}
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.take(id)
	outcome.kind = w.Kind
	b.settled = append(b.settled[max(len(b.settled)-remembered, 0):], outcome)
	return nil
}

// GetDecision returns the decision that settled the request id, or "" if none is remembered.
func (b *Board) GetDecision(id string) Decision {
	b.mu.Lock()
	defer b.mu.Unlock()
	if index := slices.IndexFunc(b.settled, func(s settled) bool { return s.id == id }); index >= 0 {
		return b.settled[index].decision
	}
	return ""
}

// find returns the open request, or else why it cannot be answered. For a repeat it returns neither.
func (b *Board) find(outcome settled) (*waiting, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if i := b.index(outcome.id); i >= 0 {
		return new(b.open[i]), nil
	}
	switch i := slices.IndexFunc(b.settled, func(s settled) bool { return s.id == outcome.id }); {
	case i < 0:
		return nil, problem.New(problem.NotFound, "not_found", "Your answer was not used: the request is no longer waiting.")
	case outcome.requestID == "" || b.settled[i].requestID != outcome.requestID || b.settled[i].decision != outcome.decision:
		return nil, problem.New(problem.Conflict, "already_answered", "Your answer was not used: the request had already been %s elsewhere.", b.settled[i].describeOutcome())
	}
	return nil, nil
}

// Withdraw takes back all of a chat's requests that nothing waits for.
func (b *Board) Withdraw(chat string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, request := range b.list() {
		if request.ChatID == chat && request.Optional {
			b.take(request.ID)
		}
	}
}

// List returns the open requests, oldest first.
func (b *Board) List() []Request {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.list()
}

// Watch sends r the list as "requests", now and after each change.
func (b *Board) Watch(r *feed.Reader) (leave func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.hub.Join("", r, "requests", b.list())
}

func (b *Board) list() []Request {
	list := make([]Request, len(b.open))
	for i, w := range b.open {
		list[i] = w.Request
	}
	return list
}

func (b *Board) take(id string) {
	if i := b.index(id); i >= 0 {
		b.open = slices.Delete(b.open, i, i+1)
		b.hub.Publish("", "requests", b.list())
	}
}

func (b *Board) index(id string) int {
	return slices.IndexFunc(b.open, func(w waiting) bool { return w.ID == id })
}
