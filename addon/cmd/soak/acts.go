package main

import (
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/chat"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/task"
	"codexbridge/bridge/transcript"
)

// An act is something that a person does. It need not wait for the turns that it starts.
type act struct {
	name   string
	weight int
	do     func(*person)
	yields string // what is counted under successes, if it works
}

var acts = []act{
	{"plain answer", 5, (*person).answer, string(transcript.Answer)},
	{"command", 2, (*person).command, string(transcript.Command)},
	{"patch", 2, (*person).patch, string(transcript.Patch)},
	{"tool call", 2, (*person).callTool, string(transcript.Tool)},
	{"queue", 2, (*person).queue, ""},
	{"steer", 4, (*person).steer, ""},
	{"stop", 2, (*person).stop, ""},
	{"repeated send", 2, (*person).repeat, ""},
	{"rerun", 2, (*person).rerun, ""},
	{"command line", 2, (*person).useCLI, ""},
	{"run now", 1, (*person).runNow, runBy(task.ByHand)},
	{"scheduled run", 1, (*person).schedule, runBy(task.BySchedule)},
	{"triggered run", 1, (*person).trigger, runBy(task.ByTrigger)},
}

func (p *person) choose() act {
	var pack []act
	for _, a := range acts {
		pack = append(pack, slices.Repeat([]act{a}, a.weight)...)
	}
	return pack[p.random.IntN(len(pack))]
}

const words = "One, two, three, four, five, six, seven, eight, nine, ten."

var (
	quickly = codextest.Say(words).Paced(8, 2*time.Millisecond)
	slowly  = codextest.Say(words).Paced(3, 15*time.Millisecond)
)

// compose makes a message, and tells the cloud how to answer it: with an error first, if one is due.
func (p *person) compose(chat *conversation, steps ...codextest.Step) *message {
	m := p.ledger.newMessage(chat)
	select {
	case trouble := <-p.troubles:
		steps = append([]codextest.Step{trouble}, steps...)
	default:
	}
	p.bridge.Cloud.Script(m.text, steps...)
	return m
}

// send repeats the request, with the same id, until it is acknowledged.
func (p *person) send(m *message, fields rig.Body) {
	p.sent.Raise()
	p.insist(http.MethodPost, p.chat.path()+"/messages", m.body(fields), nil)
	m.acknowledged = true
}

func (p *person) say(steps ...codextest.Step) { p.send(p.compose(p.chat, steps...), nil) }

func (p *person) hesitate() {
	time.Sleep(time.Duration(p.random.Int64N(int64(400 * time.Millisecond))))
}

func (p *person) answer() { p.say(quickly) }

func (p *person) command() { p.say(codextest.Run("date +%N | tee stamp"), quickly) }

func (p *person) patch() { p.say(codextest.AddFile("note", fmt.Sprint(p.acts)), quickly) }

func (p *person) callTool() {
	p.say(codextest.Call("home.find_entities", `{"name": "kitchen"}`), quickly)
}

func (p *person) queue() {
	p.say(slowly)
	for range 1 + p.random.IntN(3) {
		p.answer()
	}
}

// steer comes before, during or just after the turn that it is meant for.
func (p *person) steer() {
	p.say(slowly)
	for range 1 + p.random.IntN(2) {
		p.hesitate()
		p.send(p.compose(p.chat, quickly), rig.Body{"steer": true})
	}
}

func (p *person) stop() {
	p.say([]codextest.Step{slowly, codextest.Run("sleep 0.3")}[p.random.IntN(2)], quickly)
	if p.random.IntN(2) == 0 {
		p.answer()
	}
	p.hesitate()
	p.tend()
	p.insist(http.MethodPost, p.chat.path()+"/stop", nil, nil)
}

// repeat sends one request twice at once, and again when its turn is over.
func (p *person) repeat() {
	m := p.compose(p.chat, quickly)
	var twin sync.WaitGroup
	twin.Go(func() { p.bridge.Try(http.MethodPost, p.chat.path()+"/messages", m.body(nil)) })
	p.send(m, nil)
	twin.Wait()
	p.settle()
	p.send(m, nil)
}

// rerun replaces a message, however its turn ended, and audits the archived branch that keeps it.
func (p *person) rerun() {
	old := p.compose(p.chat, slowly)
	p.send(old, nil)
	p.settle()
	m := p.compose(p.chat, quickly)
	p.sent.Raise()
	// A chat that has started afresh cannot go back.
	fields := rig.Body{"replaces": p.chat.items.Last(transcript.User).Seq}
	expectedItems := p.chat.items
	var receipt chat.Receipt
	if p.insist(http.MethodPost, p.chat.path()+"/messages", m.body(fields), &receipt, http.StatusConflict) == http.StatusConflict {
		return
	}
	m.acknowledged = true
	old.replacedBy = m
	p.settle()
	branch := p.ledger.newConversation(receipt.Branch)
	branch.items = expectedItems
	branch.ended = p.chat.ended // so that its turns are not counted twice
	p.ledger.auditChat(branch, p.history(branch.id))
}

// useCLI cannot repeat a message, since the command chooses its id. Unless that succeeds, the message may or may not run.
func (p *person) useCLI() {
	m, detached := p.compose(p.chat, quickly), p.random.IntN(2) == 0
	ctx, cancel := context.WithTimeout(p.life, rig.Patience)
	defer cancel()
	p.sent.Raise()
	output, err := exec.CommandContext(ctx, p.bridge.Bridge, "--data", p.bridge.Data, "chat", "send", fmt.Sprint("--no-wait=", detached), p.chat.id, m.text).Output()
	if ctx.Err() != nil {
		p.stuck("the command line to exit")
	}
	if m.acknowledged = err == nil; err != nil || detached {
		return
	}
	p.settle()
	p.ledger.checked(diverged)
	stored := p.chat.items.Turn(p.chat.items.Last(transcript.End).Turn).Of(transcript.Answer).Texts()
	if !slices.Equal(strings.Fields(string(output)), strings.Fields(strings.Join(stored, " "))) {
		p.ledger.miss(diverged, "the command line printed %q for %s, but stored is %q", output, m.text, stored)
	}
}
