package undo

import (
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"time"

	"codexbridge/bridge/shell"
)

// An outside edit that is saved before the turn writes is never part of the turn's changes. So each command and
// patch waits for a sweep: Codex's at the gate of the workspace, in the sandbox's shim, and Claude's in Checkpoint.

const (
	// maxLaunchDelay is how long a sandbox waits for its sweep. After that it starts, and the sweep treats it as running.
	maxLaunchDelay = 30 * time.Second
	// maxSweepsBeforeWrite bounds the sweeps that are repeated because the workspace changed during the previous one.
	maxSweepsBeforeWrite = 3
)

// A syncMode says what a turn's writes wait for.
type syncMode int

const (
	syncNone       syncMode = iota // nothing, and they may be reported up to lag late
	syncGate                       // the gate
	syncCheckpoint                 // Checkpoint
)

// sandboxActivity counts the sandboxes that have passed a workspace's gate and may write.
type sandboxActivity struct {
	runningCount int
	launchCount  int
	sweptCount   int // launchCount when a sweep last began with none running
	lastExit     time.Time
}

// mayHaveWritten reports whether a sandbox has been running since the last completed sweep began.
func (a sandboxActivity) mayHaveWritten() bool { return a.launchCount != a.sweptCount }

// markSwept records that everything written before snapshot was taken is in the index.
func (a *sandboxActivity) markSwept(snapshot sandboxActivity) {
	if snapshot.runningCount == 0 {
		a.sweptCount = max(a.sweptCount, snapshot.launchCount)
	}
}

func (s *space) getSandboxActivity() sandboxActivity {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sandboxes
}

// UseGate declares that the turn writes only in Codex's sandboxes, and makes each wait for a sweep. Call it before the turn's first work.
func (t *Turn) UseGate() {
	s := t.space
	s.gateMu.Lock()
	defer s.gateMu.Unlock()
	if s.gateTurnCount == 0 {
		closeGate, err := s.workspaces.User.OpenGate(filepath.Join(s.workspaces.Dir, s.name), s.admitSandbox)
		if err != nil {
			if !errors.Is(err, errors.ErrUnsupported) {
				slog.Warn("commands will not wait for Undo to save outside edits", "workspace", s.name, "cause", err)
			}
			return
		}
		s.closeGate = closeGate
	}
	s.gateTurnCount++
	s.with(func() { t.mode = syncGate })
}

// leaveGate closes the gate after the last turn that uses it.
func (t *Turn) leaveGate() {
	s := t.space
	s.gateMu.Lock()
	defer s.gateMu.Unlock()
	if t.mode != syncGate {
		return
	}
	s.with(func() { t.mode = syncNone })
	if s.gateTurnCount--; s.gateTurnCount == 0 {
		s.closeGate()
		s.launchSweeps.Wait()
	}
}

// UseCheckpoints declares that Checkpoint is called before each of the turn's commands and patches.
func (t *Turn) UseCheckpoints() {
	t.space.with(func() { t.mode = syncCheckpoint })
}

// Checkpoint saves what others have written, and then notes that the work workID, which has not written yet, is under way.
func (h *History) Checkpoint(workspaceName, chatID, workID string, paths []string) {
	s := h.space(workspaceName)
	var t *Turn
	s.with(func() {
		if t = s.turnOf(chatID); t != nil {
			delete(t.Work, workID)
		}
	})
	if t != nil {
		t.sweepBeforeWrite()
		h.Working(workspaceName, chatID, workID, paths, false)
	}
}

// findRunningTurn returns a turn that has not ended, or nil.
func (s *space) findRunningTurn() *Turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	if index := slices.IndexFunc(s.Turns, func(t *Turn) bool { return !t.ended }); index >= 0 {
		return s.Turns[index]
	}
	return nil
}

// admitSandbox returns when a sandbox that runs arguments may start.
func (s *space) admitSandbox(arguments []string) (onExit func()) {
	s.gateVerified.Store(true)
	if shell.ArgumentsOnlyRead(arguments) {
		return func() {}
	}
	// While another sandbox runs, a sweep could not tell an outside edit from that sandbox's.
	if t := s.findRunningTurn(); t != nil && s.getSandboxActivity().runningCount == 0 {
		swept := make(chan struct{})
		s.launchSweeps.Go(func() {
			defer close(swept)
			t.sweepBeforeWrite()
		})
		select {
		case <-swept:
		case <-time.After(maxLaunchDelay):
		}
	}
	s.with(func() {
		s.sandboxes.runningCount++
		s.sandboxes.launchCount++
	})
	return s.noteSandboxExit
}

func (s *space) noteSandboxExit() {
	s.with(func() {
		s.sandboxes.runningCount--
		s.sandboxes.lastExit = time.Now()
	})
	if t := s.findRunningTurn(); t != nil {
		t.markSweptIfUnchanged()
	}
}

// markSweptIfUnchanged reports whether nothing has been written since the turn's last sweep, in which case no sandbox has written either.
func (t *Turn) markSweptIfUnchanged() bool {
	s := t.space
	snapshot := s.getSandboxActivity()
	if t.checkWatch() {
		return false
	}
	s.with(func() { s.sandboxes.markSwept(snapshot) })
	return true
}

// sweepBeforeWrite brings the index up to date. After a failure, End tries again and reports it.
func (t *Turn) sweepBeforeWrite() {
	for range maxSweepsBeforeWrite {
		if t.markSweptIfUnchanged() {
			return
		}
		differenceCount := 0
		err := t.space.use(false, func(l *ledger) error {
			err := t.catchUp(l)
			differenceCount = l.differenceCount
			return err
		})
		if err != nil || differenceCount == 0 {
			return
		}
	}
}
