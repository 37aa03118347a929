package codextest

import (
	"encoding/json"
	"fmt"
	"strings"
)

// DefaultAnswer is the reply to a prompt that has no script.
const DefaultAnswer = "This is a scripted answer."

// Script sets the steps for turns whose user message contains prompt, and shuts
// any of their gates that were released before. It panics on a malformed step.
func (c *Cloud) Script(prompt string, steps ...Step) {
	if err := c.setScript(prompt, steps); err != nil {
		panic("codextest: " + err.Error())
	}
}

// Forget drops the scripts, their gates and the requests so far. Sign-ins stay.
func (c *Cloud) Forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.scripts, c.plays = map[string][]Step{"": {Say(DefaultAnswer)}}, map[string]*play{}
	c.gates, c.requests = map[string]chan struct{}{}, nil
}

func (c *Cloud) setScript(prompt string, steps []Step) error {
	for i, step := range steps {
		if err := step.check(); err != nil {
			return fmt.Errorf("step %d of %q: %w", i+1, prompt, err)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.scripts[prompt] = steps
	for _, step := range steps {
		if released(c.gates[step.Gate]) {
			delete(c.gates, step.Gate)
		}
	}
	return nil
}

func (s Step) check() error {
	switch s.Kind {
	case "say", "think", "propose", "wait", "run", "patch", "drop":
		return nil
	case "item", "fail":
		if s.Kind == "fail" && (s.Status < 400 || s.Status > 599) {
			return fmt.Errorf("status %d is not an HTTP error", s.Status)
		}
		var item object
		if json.Unmarshal(s.Item, &item) != nil || item == nil {
			return fmt.Errorf("item %q is not a JSON object", s.Item)
		}
		return nil
	}
	if abilities[s.Kind] == nil {
		return fmt.Errorf("unknown kind %q", s.Kind)
	}
	return nil
}

// Release opens a gate for every turn that waits at it now or reaches it later.
func (c *Cloud) Release(name string) {
	gate := c.gate(name)
	c.locked(func() {
		if !released(gate) {
			close(gate)
		}
	})
}

func (c *Cloud) gate(name string) chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.gates[name] == nil {
		c.gates[name] = make(chan struct{})
	}
	return c.gates[name]
}

func released(gate chan struct{}) bool {
	select {
	case <-gate:
		return true
	default:
		return false
	}
}

// play is one turn's place in its script. The cloud's mutex guards it.
type play struct {
	last Step
	rest []Step
}

// playFor finds a request's play, and begins one at a turn's first request or
// when the user has steered it with a new message.
func (c *Cloud) playFor(request Request) *play {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := fmt.Sprint(request.Thread, request.Turn, request.Prompt)
	if c.plays[key] == nil {
		best := ""
		for prompt := range c.scripts {
			if len(prompt) > len(best) && strings.Contains(request.Prompt, prompt) {
				best = prompt
			}
		}
		c.plays[key] = &play{rest: c.scripts[best]}
	}
	return c.plays[key]
}

// next moves to the following step. A failure that ends the script repeats.
func (c *Cloud) next(p *play) (Step, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(p.rest) == 0 {
		return p.last, p.last.Kind == "fail" || p.last.Kind == "drop"
	}
	p.last, p.rest = p.rest[0], p.rest[1:]
	return p.last, true
}
