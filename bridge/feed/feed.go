// Package feed carries live updates to readers without ever waiting for one.
//
// A subject calls Join and Publish under the lock that guards its state. A
// reader then sees a snapshot followed by exactly the changes made after it.
package feed

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	// maxBacklog is how many bytes a reader may fall behind. Events are shared,
	// so stalled readers hold about this much between them.
	maxBacklog = 2 << 20
	// maxBatch bounds a reader's own buffer. A larger event goes alone, uncopied.
	maxBatch = 64 << 10
)

// ErrBehind ends a reader that did not keep up. It must start over.
var ErrBehind = errors.New("the reader fell too far behind")

// An event is [{name: value}], a batch of one, encoded once for all readers.
type event []byte

// weight counts what holding an event costs besides its bytes, which for a delta is most of it.
func (e *event) weight() int { return len(*e) + 128 }

// An Appender is a value so frequent that it encodes itself, and that a reader may Pace.
type Appender interface{ AppendJSON([]byte) []byte }

func encode(name string, value any) *event {
	e := append(append(append(make(event, 0, 64), `[{"`...), name...), `":`...)
	if own, ok := value.(Appender); ok {
		e = own.AppendJSON(e)
	} else if body, err := json.Marshal(value); err == nil {
		e = append(slices.Grow(e, len(body)+2), body...)
	} else {
		panic(err) // only a type that cannot be JSON gets here
	}
	e = append(e, "}]"...)
	return &e
}

// Hub sends events to the readers of named topics. The zero value is ready.
type Hub struct {
	mu     sync.Mutex
	topics map[string][]*Reader
}

// Join sends r the snapshot, then the topic's events until leave is called.
func (h *Hub) Join(topic string, r *Reader, name string, snapshot any) (leave func()) {
	r.Send(name, snapshot)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.topics == nil {
		h.topics = map[string][]*Reader{}
	}
	h.topics[topic] = append(h.topics[topic], r)
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.topics[topic] = slices.DeleteFunc(h.topics[topic], func(other *Reader) bool { return other == r })
		if len(h.topics[topic]) == 0 {
			delete(h.topics, topic)
		}
	}
}

// Publish queues {name: value} for each reader of the topic.
func (h *Hub) Publish(topic, name string, value any) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if readers := h.topics[topic]; len(readers) > 0 {
		e := encode(name, value)
		_, frequent := value.(Appender)
		for _, r := range readers {
			r.push(e, frequent)
		}
	}
}

// Reader is one client's queue of events, from any number of topics.
type Reader struct {
	ctx   context.Context
	drop  context.CancelCauseFunc
	ready Signal
	batch []byte // owned by the caller of Next

	mu      sync.Mutex
	queue   []*event
	backlog int
	pace    time.Duration
	resting bool // frequent events are gathering
}

// NewReader returns a reader that ends with ctx. When its queue is full it
// calls drop, which must end ctx, with ErrBehind.
func NewReader(ctx context.Context, drop context.CancelCauseFunc) *Reader {
	r := &Reader{ctx: ctx, drop: drop, ready: NewSignal()}
	context.AfterFunc(ctx, r.ready.Raise)
	return r
}

// Send queues {name: value} for this reader alone.
func (r *Reader) Send(name string, value any) { r.push(encode(name, value), false) }

// Pace lets Appenders that follow one another gather for up to d. The first goes at
// once, as does a full batch, or any other event with all that came before it.
func (r *Reader) Pace(d time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pace = d
}

func (r *Reader) push(e *event, frequent bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.backlog > maxBacklog {
		// The backlog stays over the limit, so no event can follow the gap.
		r.queue = nil
		r.drop(ErrBehind)
		return
	}
	r.queue = append(r.queue, e)
	r.backlog += e.weight()
	if !frequent || !r.resting || r.backlog > maxBatch {
		r.ready.Raise()
	}
	if frequent && !r.resting && r.pace > 0 {
		r.resting = true
		time.AfterFunc(r.pace, r.rested)
	}
}

// rested lets what has gathered go. Once nothing has, the timer is not set again.
func (r *Reader) rested() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.resting = len(r.queue) > 0 && r.pace > 0 && r.ctx.Err() == nil; r.resting {
		time.AfterFunc(r.pace, r.rested)
	}
	r.ready.Raise()
}

// Next waits for events and returns the oldest as a JSON array, which is
// valid until the next call.
func (r *Reader) Next() ([]byte, error) {
	for r.ctx.Err() == nil {
		<-r.ready
		if batch := r.take(); batch != nil {
			return batch, nil
		}
	}
	return nil, context.Cause(r.ctx)
}

func (r *Reader) take() []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.queue) == 0 {
		return nil
	}
	batch, taken := []byte(*r.queue[0]), 1
	for ; taken < len(r.queue) && len(batch)+len(*r.queue[taken]) <= maxBatch; taken++ {
		if taken == 1 {
			batch = append(r.batch[:0], batch...)
		}
		batch[len(batch)-1] = ','
		batch = append(batch, (*r.queue[taken])[1:]...)
		r.batch = batch
	}
	for _, e := range r.queue[:taken] {
		r.backlog -= e.weight()
	}
	if r.queue = slices.Delete(r.queue, 0, taken); len(r.queue) > 0 {
		r.ready.Raise()
	}
	return batch
}
