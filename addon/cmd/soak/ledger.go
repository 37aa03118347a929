package main

import (
	"fmt"
	"maps"
	"os"
	"sync"
	"time"

	"github.com/google/uuid"

	"codexbridge/addon/e2e/rig"
)

// A check is one of the soak's promises.
type check string

const (
	lost     check = "No acknowledged message or run is lost"
	doubled  check = "No message or run is doubled, in the store or at the cloud"
	haunted  check = "The model forgets a message that was replaced"
	stuck    check = "No chat or task stays stuck"
	diverged check = "Tabs and the command line show what is stored"
	broken   check = "Each kind of work succeeds after the faults"
	unheard  check = "Core hears how each run ended"
	leaked   check = "Memory, descriptors, goroutines and processes return"
)

var checks = []check{lost, doubled, haunted, stuck, diverged, broken, unheard, leaked}

// A tally is a heading under which things are counted.
type tally string

const (
	done      tally = "Acts"
	struck    tally = "Faults"
	endings   tally = "Endings"
	successes tally = "Steps and runs that succeeded"
)

// A message is known everywhere by its text. Its person alone changes it.
type message struct {
	id, text     string
	acknowledged bool
	repeatable   bool // it may rightly have run more than once
	answered     bool // its turn completed
	replacedBy   *message
}

func (m *message) body(fields rig.Body) rig.Body {
	body := rig.Body{"requestId": m.id, "text": m.text}
	maps.Copy(body, fields)
	return body
}

// A conversation is what was sent to one chat, and what the last audit found there.
type conversation struct {
	id       string
	messages []*message
	items    rig.Items
	ended    map[string]bool // the turns that have been counted
	gone     bool            // deleted, or left behind
}

func (c *conversation) path() string { return "api/chats/" + c.id }

// A ledger is what the soak knows apart from the bridge.
type ledger struct {
	mu       sync.Mutex
	messages []*message
	chats    []*conversation
	counts   map[tally]map[string]int
	made     map[check]int
	misses   map[check]map[string]bool
	diary    []byte
}

func newLedger() *ledger {
	l := &ledger{
		counts: map[tally]map[string]int{done: {}, struck: {}, endings: {}, successes: {}},
		made:   map[check]int{}, misses: map[check]map[string]bool{},
	}
	for _, c := range checks {
		l.misses[c] = map[string]bool{}
	}
	return l
}

// newMessage makes one for the chat, or with none for a task.
func (l *ledger) newMessage(chat *conversation) *message {
	l.mu.Lock()
	defer l.mu.Unlock()
	m := &message{id: uuid.NewString(), text: fmt.Sprintf("%s%d#", marker, len(l.messages))}
	if l.messages = append(l.messages, m); chat != nil {
		chat.messages = append(chat.messages, m)
	}
	return m
}

func (l *ledger) newConversation(id string) *conversation {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.chats = append(l.chats, &conversation{id: id, ended: map[string]bool{}})
	return l.chats[len(l.chats)-1]
}

// turns is how many have been seen to end.
func (l *ledger) turns() (n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, count := range l.counts[endings] {
		n += count
	}
	return n
}

func (l *ledger) count(under tally, name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.counts[under][name]++
}

func (l *ledger) counted(under tally, name string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.counts[under][name]
}

func (l *ledger) checked(c check) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.made[c]++
}

// miss reports a broken promise, once however often it is seen.
func (l *ledger) miss(c check, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	l.mu.Lock()
	known := l.misses[c][text]
	l.misses[c][text] = true
	l.mu.Unlock()
	if !known {
		fmt.Fprintf(os.Stderr, "MISS (%s): %s\n", c, text)
		l.note("MISS: %s", text)
	}
}

// note adds to the log that is kept after a miss.
func (l *ledger) note(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.diary = fmt.Appendf(time.Now().AppendFormat(l.diary, "15:04:05.000 "), format+"\n", args...)
}
