package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/transcript"
)

const (
	glance     = 10 * time.Millisecond // between looks at what is in our own memory
	retryPause = 80 * time.Millisecond // between requests
	// actsPerChat is how long a person stays with one chat.
	actsPerChat = 12
)

// A person uses one chat at a time, from two tabs and the command line, and does
// what anyone would when it fails: tries again, and resumes a paused queue.
type person struct {
	*soak
	name   string
	random *rand.Rand
	since  atomic.Int64 // how many faults there had been when the present act began

	t    rig.T
	chat *conversation
	tabs []*tab
	acts int
}

// attend runs the person's part. If they get stuck, they leave their chat behind.
func (p *person) attend(part func(*person)) (finished bool) {
	p.since.Store(p.struck.Load())
	defer p.since.Store(math.MaxInt64)
	err := rig.Run(func(t rig.T) {
		p.t = t
		defer p.closeTabs()
		part(p)
	})
	if err != nil {
		p.giveUp("%s: %v", p.name, err)
		if p.chat != nil {
			p.chat.gone, p.chat = true, nil
		}
	}
	return err == nil
}

// perform does the act, sees it to its end, and checks what it has left.
func (p *person) perform(a act) {
	p.since.Store(p.struck.Load())
	if p.acts++; p.chat == nil || p.acts%actsPerChat == 0 {
		p.changeChat()
	}
	for len(p.tabs) < 2 {
		p.tabs = append(p.tabs, p.openTab(p.chat.id, len(p.tabs) == 0))
	}
	p.ledger.note("%s in chat %s: %s", p.name, p.chat.id, a.name)
	p.ledger.count(done, a.name)
	a.do(p)
	// After any failure, the chat must still be able to answer.
	p.until("a turn that completes", retryPause, func() bool {
		outcome := p.settle().Outcome
		if outcome == transcript.Failed || outcome == transcript.Interrupted {
			p.answer()
			return false
		}
		return true
	})
}

// changeChat deletes one chat in four on leaving it. The rest are audited again at the end.
func (p *person) changeChat() {
	if p.closeTabs(); p.chat != nil && p.random.IntN(4) == 0 {
		p.insist(http.MethodDelete, p.chat.path(), nil, nil, http.StatusNotFound)
		p.chat.gone = true
	}
	var made transcript.Chat
	p.insist(http.MethodPost, "api/chats", rig.Body{"requestId": uuid.NewString(), "workspace": p.name, "mode": "edit"}, &made)
	p.chat = p.ledger.newConversation(made.ID)
}

func (p *person) closeTabs() {
	for _, t := range p.tabs {
		t.close()
	}
	p.tabs = nil
}

// within reports whether done came to hold in time.
func (p *person) within(limit, pause time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(limit); !done(); time.Sleep(pause) {
		if p.life.Err() != nil {
			p.t.Fatalf("the soak has ended")
		} else if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func (p *person) until(what string, pause time.Duration, done func() bool) {
	if !p.within(rig.Patience, pause, done) {
		p.stuck(what)
	}
}

func (p *person) stuck(what string) {
	var view rig.View
	if len(p.tabs) > 0 {
		view = p.tabs[0].look()
	}
	state, _ := json.Marshal([]any{view.Health.Message, view.Chat, view.Queue, view.Requests})
	p.t.Fatalf("waited %v for %s\n%s\n%s", rig.Patience, what, state, view.Items[max(0, len(view.Items)-8):])
}

// insist repeats a request until it succeeds, or is refused with one of the final statuses. It returns the status.
func (p *person) insist(method, path string, body, result any, final ...int) int {
	var reply rig.Reply
	var err error
	if !p.within(rig.Patience, retryPause, func() bool {
		reply, err = p.bridge.Try(method, path, body)
		return err == nil && (reply.StatusCode/100 == 2 || slices.Contains(final, reply.StatusCode))
	}) {
		p.stuck(fmt.Sprintf("%s %s to succeed; the last answer was %s, %v", method, path, reply.Text, err))
	}
	if result != nil && reply.StatusCode/100 == 2 {
		rig.Check(p.t, json.Unmarshal([]byte(reply.Text), result))
	}
	return reply.StatusCode
}

func (p *person) get(path string, result any) { p.insist(http.MethodGet, path, nil, result) }

// tend does what the chat asks of its person, as far as one tab shows it.
func (p *person) tend() rig.View {
	view := p.tabs[0].look()
	for _, request := range view.Requests {
		if request.ChatID == p.chat.id {
			decision := ask.Accept
			if request.CreatedAt.Nanosecond()/1000%5 == 0 { // not by the seed: how many requests there are depends on timing
				decision = ask.Decline
			}
			p.bridge.Try(http.MethodPost, "api/requests/"+request.ID+"/answer", rig.Body{"requestId": request.ID, "decision": decision})
		}
	}
	if view.Chat.Paused != "" && view.Chat.State == transcript.Idle {
		p.bridge.Try(http.MethodPost, p.chat.path()+"/resume", nil)
		time.Sleep(retryPause)
	}
	return view
}

// settle waits until the chat has nothing left to do, and audits it.
func (p *person) settle() (stored transcript.Chat) {
	var asked time.Time
	p.until("the chat to come to rest", glance, func() bool {
		pause := time.Second // so that a tab which is wrong is not taken for a chat that is stuck
		if p.tend().Chat.State == transcript.Idle {
			pause = retryPause
		}
		if time.Since(asked) < pause {
			return false
		}
		stored, asked = transcript.Chat{}, time.Now()
		p.get(p.chat.path(), &stored)
		return stored.State == transcript.Idle && stored.Paused == ""
	})
	items := p.history(p.chat.id)
	p.ledger.auditChat(p.chat, items)
	p.auditTabs(items)
	return stored
}

// history reads all that is stored of a chat.
func (p *person) history(chat string) (items rig.Items) {
	for from, more := 1, true; more; {
		var page transcript.ItemPage
		p.get(fmt.Sprintf("api/chats/%s/items?from=%d", chat, from), &page)
		if items, more = append(items, page.Items...), page.More; more {
			from = items[len(items)-1].Seq + 1
		}
	}
	return items
}

// auditTabs expects each tab to come to show a resting chat's stored items, and no queue or request.
func (p *person) auditTabs(items rig.Items) {
	const limit = 15 * time.Second
	for _, t := range p.tabs {
		var view rig.View
		var stored transcript.Chat
		p.ledger.checked(diverged)
		if !p.within(limit, retryPause/4, func() bool {
			view, stored = t.look(), transcript.Chat{}
			shown := len(view.Items)
			if view.Chat.ID == "" || shown > len(items) || shown == 0 && len(items) > 0 || shown > 0 && !reflect.DeepEqual(view.Items, items[len(items)-shown:]) {
				return false
			}
			p.get(p.chat.path(), &stored)
			return reflect.DeepEqual(view.Chat, stored) && len(view.Queue) == 0 &&
				!slices.ContainsFunc(view.Requests, func(r ask.Request) bool { return r.ChatID == p.chat.id })
		}) {
			p.ledger.miss(diverged, "a tab shows %+v, %v, %v and\n%sbut stored are %+v and\n%s", view.Chat, view.Queue, view.Requests, view.Items, stored, items)
			p.closeTabs()
			p.tabs = []*tab{p.openTab(p.chat.id, true)}
			return
		}
	}
}
