// Package attach makes the bridge one client among others of an app-server that
// it did not start. That server's threads are the record, and chats mirror them.
//
// The bridge is a guest there. It names no sandbox, policy or tool; answers no
// request but with a person's answer; interrupts a turn only for Stop; and
// deletes nothing. It subscribes to a thread only while that is at work, so
// that the server can unload it and another process can take it up.
package attach

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"codexbridge/bridge/chat"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/feed"
)

// Service follows the server. It is the codex.Host's Guest.
type Service struct {
	chats *chat.Service

	mu   sync.Mutex
	link *link // the latest
}

// New has the chats' turns run on the attached server.
func New(chats *chat.Service) *Service {
	s := &Service{chats: chats}
	chats.Share(s.converse)
	return s
}

// A link is all that is known through one connection. The next starts afresh.
type link struct {
	*chat.Service
	session *codex.Session
	ctx     context.Context // ends with the connection
	end     context.CancelFunc
	turned  feed.Signal // a turn has ended
	work    sync.WaitGroup

	mu      sync.Mutex
	threads map[string]*thread
}

// Joined implements codex.Guest.
func (s *Service) Joined(session *codex.Session) codex.Follower {
	l := &link{Service: s.chats, session: session, turned: feed.NewSignal(), threads: map[string]*thread{}}
	l.ctx, l.end = context.WithCancel(context.Background())
	s.mu.Lock()
	defer s.mu.Unlock()
	s.link = l
	return l
}

// current waits for the first attempt to connect.
func (s *Service) current(ctx context.Context) (*link, error) {
	_, release, err := s.chats.Codex.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	release()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.link, nil
}

// Follow implements codex.Follower.
func (l *link) Follow(ctx context.Context) {
	l.work.Go(func() {
		loaded, err := l.session.LoadedThreads(l.ctx)
		l.complain(err)
		l.mu.Lock()
		for _, id := range loaded {
			l.nudge(l.thread(id))
		}
		l.mu.Unlock()
		for seen := map[string]int64(nil); l.ctx.Err() == nil; {
			seen, err = l.survey(seen)
			l.complain(err)
			select {
			case <-l.ctx.Done():
			case <-l.turned:
			}
		}
	})
	select {
	case <-ctx.Done():
	case <-l.session.Done():
	}
	l.mu.Lock()
	l.end()
	for _, t := range l.threads {
		t.withdrawAll()
	}
	l.mu.Unlock()
	l.work.Wait()
}

func (l *link) complain(err error) {
	if err != nil && l.ctx.Err() == nil && !errors.Is(err, codex.ErrGone) {
		slog.Warn("could not follow the attached server", "cause", err)
	}
}

// surveyed is how many of the latest threads become chats unasked.
const surveyed = 20

// survey finds the threads that went on unheard: while the bridge was away, or
// in another process. Listing also has the server index a thread that began here.
// seen has the times at which the last survey found them.
func (l *link) survey(seen map[string]int64) (map[string]int64, error) {
	threads, err := l.session.Threads(l.ctx, false, surveyed)
	if err != nil {
		return seen, err
	}
	now := map[string]int64{}
	for _, listed := range threads {
		if now[listed.ID] = listed.UpdatedAt; seen[listed.ID] != listed.UpdatedAt {
			_, err := l.mirror(l.ctx, listed.ID, unlessDeleted)
			l.complain(err)
		}
	}
	return now, nil
}

// Open returns the id of the chat that mirrors a thread, which it makes if need be.
func (s *Service) Open(ctx context.Context, thread string) (string, error) {
	l, err := s.current(ctx)
	if err != nil {
		return "", err
	}
	id, err := l.mirror(ctx, thread, always)
	if err == nil && id == "" {
		err = codex.ErrNoThread
	}
	return id, err
}
