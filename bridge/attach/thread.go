package attach

import (
	"errors"
	"slices"
	"sync"
	"time"

	"codexbridge/bridge/codex"
)

// maxBacklog bounds what is kept of a turn that no chat shows yet. Past it,
// deltas are dropped, whose text comes again with the finished item.
const maxBacklog = 4096

// A thread is what a link knows of one of the server's.
type thread struct {
	id string

	// Held through a refresh and through the start of a turn of ours, and guards these.
	work       sync.Mutex
	chat       string // for a sub-agent, that of the thread at the top
	name       string // as last read
	subscribed bool
	planning   *bool // as a subscription has found it, until the chat has taken that over

	// Guarded by the link's lock.
	dirty, refreshing bool
	ran               bool // it has been at work since it was last found idle
	agent             bool
	joining           *codex.PastTurn // the turn that a chat is about to show
	dir               string
	scribe            *scribe
	backlog           []*codex.News
	patches           map[string]*codex.Item // under way, by id: a request does not repeat the diff
	requests          []*request
}

func (l *link) thread(id string) *thread {
	if l.threads[id] == nil {
		l.threads[id] = &thread{id: id, patches: map[string]*codex.Item{}}
	}
	return l.threads[id]
}

func (l *link) locked(do func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	do()
}

func (l *link) find(id string) *thread {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.thread(id)
}

// Heard implements codex.Follower.
func (l *link) Heard(n *codex.News) {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := l.thread(n.ThreadID)
	switch {
	case n.Request != "":
		t.asked(n)
		l.nudge(t)
	case n.Method == codex.RequestResolved:
		t.withdraw(string(n.Settles))
	case n.Method == codex.StatusChanged && n.Status.Active():
		if t.ran = true; t.scribe == nil {
			l.nudge(t)
		}
	case n.Method == codex.StatusChanged, n.Method == codex.NameChanged:
		l.nudge(t)
	default:
		t.notePatch(n.Item, n.Method == codex.ItemCompleted)
		if t.scribe != nil && t.scribe.hear(n) || n.TurnID == "" {
			return
		}
		if n.Delta == "" || len(t.backlog) < maxBacklog {
			t.backlog = append(t.backlog, n)
		}
		if !t.agent {
			l.nudge(t)
		}
	}
}

func (t *thread) notePatch(step *codex.Step, finished bool) {
	if step != nil && finished {
		delete(t.patches, step.ID)
	} else if step != nil && len(step.Changes) > 0 {
		t.patches[step.ID] = &step.Item
	}
}

// nudge has the thread looked at again, soon.
func (l *link) nudge(t *thread) {
	if t.dirty = true; t.refreshing || l.ctx.Err() != nil {
		return
	}
	t.refreshing = true
	l.work.Go(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		for retries := 5; t.dirty && l.ctx.Err() == nil; {
			t.dirty = false
			ran := t.ran
			l.mu.Unlock()
			_, err := l.mirror(l.ctx, t.id, ifAtWork)
			again := err != nil && ran && retries > 0 // a thread is at work a moment before it is on disk
			if again {
				retries--
				time.Sleep(100 * time.Millisecond)
			} else if !errors.Is(err, codex.ErrNoThread) {
				l.complain(err)
			}
			l.mu.Lock()
			t.dirty = t.dirty || again
		}
		t.refreshing = false
	})
}

// assign has s write down the thread, beginning with what has been heard of it so far.
func (t *thread) assign(s *scribe) {
	backlog := t.backlog
	t.scribe, t.backlog = s, nil
	t.backlog = slices.DeleteFunc(backlog, s.hear)
}
