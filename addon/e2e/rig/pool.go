package rig

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	"codexbridge/bridge/transcript"
)

// A Pool lends bridges that are started and signed in, each to one test at a
// time, since a start costs more than most tests do.
//
// A borrower finds no chats, an empty default workspace, and a cloud with no
// scripts and no requests. All else it must leave as it was: the server and its
// Codex, the account, and the settings. A bridge whose test fails is not lent again.
type Pool struct {
	prepare func(T) *Bridge

	mu   sync.Mutex
	idle []*tenure
}

// A tenure outlasts the tests that a bridge is lent to. Failures go to the
// present one, and clean-ups wait for the bridge's end.
type tenure struct {
	T
	bridge   *Bridge
	cleanups []func()
}

func (o *tenure) Cleanup(f func()) { o.cleanups = append(o.cleanups, f) }

// end hands the clean-ups over to the present T.
func (o *tenure) end() {
	for _, f := range o.cleanups {
		o.T.Cleanup(f)
	}
}

// NewPool returns a pool that lasts as long as t. Its bridges come from prepare, which does not start them.
func NewPool(t T, prepare func(T) *Bridge) *Pool {
	p := &Pool{prepare: prepare}
	t.Cleanup(func() {
		for _, o := range p.idle {
			o.T = t
			o.end()
		}
	})
	return p
}

// Lend gives t a bridge until its clean-up.
func (p *Pool) Lend(t T) *Bridge {
	t.Helper()
	o := &tenure{}
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		o, p.idle = p.idle[last], p.idle[:last]
	}
	p.mu.Unlock()
	o.T = t
	t.Cleanup(func() { p.takeBack(o) })
	if o.bridge == nil {
		o.bridge = p.prepare(o).Start().SignIn()
	}
	bridge, client := *o.bridge, *o.bridge.Client
	bridge.t, client.t, bridge.Client = t, t, &client
	return &bridge
}

func (p *Pool) takeBack(o *tenure) {
	reusable := false
	defer func() { // also after a Fatalf
		if !reusable {
			o.end()
			return
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.idle = append(p.idle, o)
	}()
	if !o.Failed() && !strings.Contains(o.bridge.Server.Stderr.String(), raceReport) {
		o.bridge.clear()
		reusable = true
	}
}

func (b *Bridge) clear() {
	for _, list := range []string{"api/chats", "api/chats?archived=true"} {
		for _, chat := range Decode[transcript.ChatPage](b.t, b.Get(list).Text).Chats {
			b.Delete("api/chats/" + chat.ID)
		}
	}
	inside, _ := filepath.Glob(b.Path("workspaces/default/*"))
	beside, _ := filepath.Glob(b.Path("workspaces/[^.]*"))
	for _, path := range append(inside, beside...) {
		if path != b.Path("workspaces/default") {
			Check(b.t, os.RemoveAll(path))
		}
	}
	b.Cloud.Forget()
}
