package undo

import (
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/store"
	"codexbridge/bridge/workspace"
)

// A Turn follows one turn's changes. Tell Working of all that the turn does,
// then call End, and Release once what End returned is on disk.
type Turn struct {
	ID      string    `json:"id"` // of its record
	Chat    string    `json:"chat"`
	Message string    `json:"message"`
	Began   time.Time `json:"began"`

	space    *space
	due      feed.Signal
	stop     chan struct{}
	sweeping sync.WaitGroup

	watchMu sync.Mutex // locked after space.disk
	watch   *workspace.Watch
	still   bool // the watch has heard nothing since the turn's last sweep, which succeeded

	// Guarded by space.mu.
	Work  map[string]*work `json:"work"` // nil until there has been some
	ended bool
	mode  syncMode // changed only by the goroutine that runs the turn
}

// Begin saves the workspace as it is, and follows the turn that the message begins.
func (h *History) Begin(name, chat, message string) (*Turn, error) {
	s := h.space(name)
	t := &Turn{ID: uuid.Must(uuid.NewV7()).String(), Chat: chat, Message: message, Began: time.Now(), space: s, due: feed.NewSignal(), stop: make(chan struct{})}
	// It joins first, as one that has ended: edits are noted from now on, and no sweep waits for it.
	alone := false
	s.with(func() { s.Turns, t.ended, alone = append(s.Turns, t), true, len(s.Turns) == 0 })
	t.watch = workspace.NewWatch()
	err := s.use(true, t.catchUp)
	if damaged(err) && alone {
		slog.Warn("a workspace's undo history starts afresh", "cause", err)
		if err = h.moved(name, ""); err == nil {
			err = s.use(true, t.catchUp)
		}
	}
	if err != nil {
		t.closeWatch()
		t.Release()
		return nil, err
	}
	s.with(func() { t.ended = false })
	t.sweeping.Go(t.keepUp)
	return t, nil
}

func (s *space) with(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (l *ledger) refresh() error { return l.refreshWith(nil) }

func (l *ledger) refreshWith(watch *workspace.Watch) error {
	root, err := l.workspaces.Open(l.name)
	if err != nil {
		return err
	}
	defer root.Close()
	return l.sweep(root, watch)
}

func (t *Turn) closeWatch() {
	t.watchMu.Lock()
	defer t.watchMu.Unlock()
	t.watch.Close()
}

// checkWatch reports whether the workspace may have changed since the turn last swept it.
func (t *Turn) checkWatch() bool {
	t.watchMu.Lock()
	defer t.watchMu.Unlock()
	return t.checkWatchLocked()
}

func (t *Turn) checkWatchLocked() bool {
	t.still = !t.watch.Stirred() && t.still
	return !t.still
}

// catchUp sweeps, unless nothing has been written.
func (t *Turn) catchUp(l *ledger) error {
	t.watchMu.Lock()
	defer t.watchMu.Unlock()
	if retire := l.finished(); !t.checkWatchLocked() {
		retire()
		return nil
	}
	err := l.refreshWith(t.watch)
	t.still = err == nil
	return err
}

// turnOf returns nil for a chat that only reads, or has no checkpoint. The caller holds mu.
func (s *space) turnOf(chat string) *Turn {
	if i := slices.IndexFunc(s.Turns, func(t *Turn) bool { return t.Chat == chat }); i >= 0 {
		return s.Turns[i]
	}
	return nil
}

// Working notes that a command or patch of the chat's turn is under way, or with
// done, over. A patch names its paths, and a command has nil. It does not block.
// Work that waits for a person's approval is done until it has that.
func (h *History) Working(workspace, chat, id string, paths []string, done bool) {
	s := h.space(workspace)
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.turnOf(chat)
	if t == nil {
		return
	}
	if t.Work == nil {
		t.Work = map[string]*work{}
	}
	w, known := t.Work[id]
	if !known {
		w = &work{Began: time.Now(), Paths: paths}
		t.Work[id] = w
		s.persist()
	} else if w.done && !done { // a sweep under way would retire the old one
		w = new(*w)
		t.Work[id] = w
	}
	if w.done = done; done {
		t.due.Raise()
	}
}

// Settle saves what others have written while the chat's turn waited for a person. Call it before the turn goes on.
func (h *History) Settle(workspace, chat string) {
	s, following := h.space(workspace), false
	if s.with(func() { following = s.turnOf(chat) != nil }); following {
		s.use(false, (*ledger).refresh) // after a failure, End tries again and reports it
	}
}

// keepUp sweeps soon after each work and edit, and after a write by other means,
// so that little time is left in which a change could be anyone's.
func (t *Turn) keepUp() {
	s := t.space
	for pause := s.limits.glance; ; {
		outside := false
		select {
		case <-t.stop:
			return
		case <-t.due:
		case <-time.After(pause):
			if outside = !s.unswept(t, false) && t.checkWatch(); !outside {
				pause = s.limits.glance
				continue
			}
			pause = min(2*pause, 64*s.limits.glance) // a program that writes all the time must not keep it sweeping
		}
		var took time.Duration
		s.use(true, func(l *ledger) error { // after a failure, End tries again and reports it
			defer func(began time.Time) { took = time.Since(began) }(time.Now())
			if !outside && !l.unswept(t, true) {
				return nil
			}
			return t.catchUp(l)
		})
		select {
		case <-t.stop:
			return
		case <-time.After(min(took, lag/4)): // nor must a run of uploads
		}
	}
}

// unswept reports whether the turn has work that no sweep has seen the end of, or with edits, whether anyone has edited.
func (s *space) unswept(t *Turn, edits bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(t.Work) > 0 || edits && len(s.Edits) > 0
}

// End returns the turn's changes, once its commands have ended. A turn that did no work costs nothing here.
func (t *Turn) End() (report ChangeReport, err error) {
	worked := false
	t.space.with(func() {
		t.ended, worked = true, t.Work != nil
		for _, w := range t.Work {
			w.done = true
		}
	})
	close(t.stop)
	defer t.closeWatch()
	if t.sweeping.Wait(); !worked {
		return report, nil
	}
	err = t.space.use(true, func(l *ledger) error {
		if l.unswept(t, false) {
			if err := t.catchUp(l); err != nil {
				return err
			}
		}
		return l.db.View(func(tx store.Tx) error {
			list, err := changesOf(tx, t.ID)
			if slices.ContainsFunc(list, listed.worthTelling) {
				report = l.report(list, nil)
			}
			return err
		})
	})
	return report, err
}

// worthTelling is false for what tools do to their own folders whenever they run.
func (c listed) worthTelling() bool { return c.After.Omitted != tooling }

// Release forgets the turn. Until then, a crash has Recover report it.
func (t *Turn) Release() {
	t.leaveGate()
	s := t.space
	s.with(func() {
		if s.Turns = slices.DeleteFunc(s.Turns, func(other *Turn) bool { return other == t }); len(s.Turns) == 0 {
			s.pending = pending{}
		}
		if t.Work != nil {
			s.persist()
		}
	})
}

// Recover ends the turns that a crash cut off, and tells keep of each one's
// changes. Call it before anything runs. Without a crash it reads no workspace.
func (h *History) Recover(keep func(*Turn, ChangeReport) error) {
	for _, s := range h.stored() {
		encoded, err := os.ReadFile(s.path(pendingFile))
		if errors.Is(err, os.ErrNotExist) {
			continue
		}
		err = errors.Join(err, json.Unmarshal(encoded, &s.pending))
		s.cut = true
		cut := slices.Clone(s.Turns)
		for _, t := range cut {
			t.space, t.stop, t.ended = s, make(chan struct{}), true
		}
		for _, t := range cut {
			report, failed := t.End()
			if report.Count > 0 {
				failed = keep(t, report)
			}
			err = errors.Join(err, failed)
		}
		if s.pending = (pending{}); errors.Join(err, os.Remove(s.path(pendingFile))) != nil {
			slog.Warn("a turn that was cut off has no Undo", "cause", err)
		}
	}
}
