package mcp

import (
	"context"
	"maps"
	"strings"
	"testing"
	"testing/synctest"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/transcript"
)

// askAll has the server s running, with every tool set to ask.
func (f *fixture) askAll() {
	must(f.Permit("s", McpPolicies{All: Ask}))
	must(f.Change(f.t.Context(), "s", McpChange{Paused: new(false)}))
}

// replacements each put another server under the name s.
var replacements = map[string]func(*fixture){
	"added again": func(f *fixture) { f.Remove("s"); f.connect(); f.askAll() },
	"updated":     func(f *fixture) { must(f.Change(f.t.Context(), "s", McpChange{Digest: "d2"})); f.askAll() },
}

func whileAsking(t *testing.T, name string, test func(*testing.T, *fixture)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, "2026-07-28")
			f.connect()
			f.askAll()
			test(t, f)
		})
	})
}

func TestAnApprovalThatComesAfterAChangeGrantsNothing(t *testing.T) {
	changes := map[string]func(*fixture){
		"denied":  func(f *fixture) { must(f.Permit("s", McpPolicies{All: Deny})) },
		"paused":  func(f *fixture) { must(f.Change(f.t.Context(), "s", McpChange{Paused: new(true)})) },
		"removed": func(f *fixture) { f.Remove("s") },
	}
	maps.Copy(changes, replacements)
	for name, change := range changes {
		for _, decision := range []ask.Decision{ask.Accept, ask.AcceptForChat, ask.AcceptAlways} {
			whileAsking(t, name+" "+string(decision), func(t *testing.T, f *fixture) {
				got := f.call(t.Context(), "well", "{}", func(context.Context, ask.Request) (ask.Answer, error) {
					change(f)
					return ask.Answer{Decision: decision}, nil
				})
				shown, _ := f.Get("s")
				if !strings.Contains(got, "no longer allowed") && !strings.Contains(got, "no MCP server") || len(shown.Tools) > 0 && shown.Tools[0].Policy == Allow {
					t.Errorf("the call gave %q, and left %+v", got, shown.Tools)
				}
			})
		}
	}
}

// trusting is a chat that keeps its grants.
type trusting struct {
	person
	trust transcript.Trust
}

func (c *trusting) Trust(edit func(*transcript.Trust)) (transcript.Trust, error) {
	if edit != nil {
		edit(&c.trust)
	}
	return c.trust, nil
}

func TestAChatsGrantStaysWithItsServer(t *testing.T) {
	for name, replace := range replacements {
		whileAsking(t, name, func(t *testing.T, f *fixture) {
			asked := 0
			chat := &trusting{person: func(context.Context, ask.Request) (ask.Answer, error) {
				asked++
				return ask.Answer{Decision: ask.AcceptForChat}, nil
			}}
			call := func(when string, want int) {
				if got := f.callFrom(t.Context(), "well", "{}", chat); got != "well" || asked != want {
					t.Errorf("%s: %q after %d approvals, want %d", when, got, asked, want)
				}
			}
			call("at first", 1)
			must(f.Change(t.Context(), "s", McpChange{Paused: new(true)}))
			f.askAll()
			call("after a pause", 1)
			if restarted := must(Open(f.options)); restarted.Servers(nil)[0].Identity != f.Servers(nil)[0].Identity {
				t.Error("a restart would lose the grant")
			}
			replace(f)
			call("with another server", 2)
		})
	}
}
