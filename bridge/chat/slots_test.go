package chat

import (
	"context"
	"errors"
	"path/filepath"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
	"codexbridge/bridge/transcript"
)

// prompt is a provider that completes each turn at once. If it is broken, waking it mends it.
type prompt struct{ broken error }

func (p *prompt) refusal() error     { return p.broken }
func (p *prompt) wake()              { p.broken = nil }
func (*prompt) offers(feature) error { return nil }
func (*prompt) converse(*turn) error { return nil }

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// withWaitingChat returns a service whose chat "c" has a queued message, and is not in line.
func withWaitingChat(t *testing.T, p provider) *Service {
	db, err := store.Open(filepath.Join(t.TempDir(), "bridge.db"))
	succeed(t, err)
	transcripts, err := transcript.Open(db, t.TempDir())
	succeed(t, err)
	_, err = transcripts.Create(transcript.Chat{ID: "c"})
	succeed(t, err, transcripts.Enqueue("c", transcript.Message{ID: "m", Text: "hello"}))
	life, stop := context.WithCancel(context.Background())
	s := &Service{DB: db, Transcripts: transcripts, Slots: 1, life: life, running: map[string]*turn{}}
	s.use(transcript.Codex, p)
	t.Cleanup(func() {
		stop()
		s.Wait()
		db.Close()
	})
	return s
}

func expectOutcome(t *testing.T, s *Service, want transcript.ItemStatus) {
	t.Helper()
	synctest.Wait()
	if record, err := s.Transcripts.Get("c"); err != nil || record.Outcome != want {
		t.Fatalf("the chat is %+v (%v), want the outcome %q", record.Chat, err, want)
	}
}

func TestQueueMovesOnceTheStoreCanBeWrittenAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := withWaitingChat(t, new(prompt))
		var usual syscall.Rlimit
		succeed(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
		// Every transaction writes beyond the store's first two pages.
		succeed(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 8 << 10, Max: usual.Max}))
		s.mu.Lock()
		s.join("c")
		s.mu.Unlock()
		succeed(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
		expectOutcome(t, s, "")
		time.Sleep(store.Retry)
		expectOutcome(t, s, transcript.Completed)
	})
}

func TestRefusedResumeHasTheProviderTryAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := withWaitingChat(t, &prompt{broken: problem.DiskFull})
		if err := s.Resume("c"); err != problem.DiskFull {
			t.Fatalf("the first resume gave %v", err)
		}
		succeed(t, s.Resume("c"))
		expectOutcome(t, s, transcript.Completed)
	})
}

func TestCodexsFullDiskIsCalledThat(t *testing.T) {
	refusal := &codex.Refusal{Method: "thread/revert", Message: "thread-store internal error: No space left on device (os error 28)"}
	if end := describe(refusal); end.Code != problem.DiskFull.Code {
		t.Errorf("the turn ends as %+v", end)
	}
}
