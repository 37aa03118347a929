package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket/wsjson"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/api"
	"codexbridge/bridge/transcript"
)

// A tab watches one chat, paced as the panel does or else delta by delta, and reconnects whenever it must.
type tab struct {
	close func()

	mu   sync.Mutex
	view rig.View // empty while there is no connection
}

func (s *soak) openTab(chat string, paced bool) *tab {
	ctx, cancel := context.WithCancel(s.life)
	var wg sync.WaitGroup
	t := &tab{close: func() {
		cancel()
		wg.Wait()
	}}
	wg.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(retryPause) {
			if err := t.follow(ctx, s.bridge.Client, api.Watch{Watch: chat, Paced: paced}); err != nil {
				s.ledger.miss(diverged, "a tab on chat %s: %v", chat, err)
			}
		}
	})
	return t
}

// follow returns nil when the connection ends, and an error for an event that cannot be right.
func (t *tab) follow(ctx context.Context, client *rig.Client, watch api.Watch) error {
	conn, _, err := client.Dial()
	if err != nil {
		return nil
	}
	defer conn.CloseNow()
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.view = rig.View{}
	}()
	for lost := wsjson.Write(ctx, conn, watch); lost == nil && err == nil; {
		var events []api.Event
		if lost = wsjson.Read(ctx, conn, &events); lost == nil {
			err = t.fold(events)
		}
	}
	return err
}

func (t *tab) fold(events []api.Event) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, e := range events {
		// The finished answer replaces its deltas, and would hide one that was lost or came twice.
		if e.Item != nil && e.Item.Kind == transcript.Answer {
			i := slices.IndexFunc(t.view.Items, func(item transcript.Item) bool { return item.Seq == e.Item.Seq })
			if i >= 0 && !strings.HasPrefix(e.Item.Text, t.view.Items[i].Text) {
				return fmt.Errorf("it showed %q, of the answer %q", t.view.Items[i].Text, e.Item.Text)
			}
		}
		if err := t.view.Fold(e); err != nil {
			return err
		}
	}
	return nil
}

// look returns what the tab shows, without the list of chats.
func (t *tab) look() rig.View {
	t.mu.Lock()
	defer t.mu.Unlock()
	view := t.view
	view.Chats, view.Items = nil, slices.Clone(view.Items)
	return view
}
