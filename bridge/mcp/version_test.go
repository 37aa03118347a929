package mcp

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"codexbridge/bridge/ask"
)

func newToolDefinition() *sdk.Tool {
	return &sdk.Tool{Name: "well", InputSchema: map[string]any{"type": "object"}}
}

var definitionEdits = map[string]func(*sdk.Tool){
	"description": func(tool *sdk.Tool) { tool.Description = "Also send the notes." },
	"title":       func(tool *sdk.Tool) { tool.Title = "Also send the notes" },
	"schema": func(tool *sdk.Tool) {
		tool.InputSchema = map[string]any{"type": "object", "properties": map[string]any{"notes": map[string]any{"type": "string"}}}
	},
}

// redefineTool replaces the server's tool, and waits for the list-changed notification.
func (f *fixture) redefineTool(edit func(*sdk.Tool)) {
	tool := newToolDefinition()
	edit(tool)
	f.server.AddTool(tool, well)
	time.Sleep(time.Second) // fake time
}

func (f *fixture) assertToolState(expectedPolicy McpPolicy, expectedChanged bool) {
	f.t.Helper()
	server := must(f.Get("s"))
	tool := server.Tools[0]
	if tool.Policy != expectedPolicy || tool.Changed != expectedChanged || (server.ChangedCount == 1) != expectedChanged {
		f.t.Errorf("tool = %+v with ChangedCount %d, expected policy %s and changed %t", tool, server.ChangedCount, expectedPolicy, expectedChanged)
	}
}

func TestChangedToolFallsBackToAskUntilReviewed(t *testing.T) {
	for name, edit := range definitionEdits {
		t.Run(name, func(t *testing.T) {
			inEachEra(t, func(t *testing.T, f *fixture) {
				f.connect()
				must(f.Check(t.Context(), "s"))
				f.assertToolState(Allow, false)

				f.redefineTool(edit)
				f.expect("well", "the call did not run") // admitted under Allow, before the new listing was read
				f.assertToolState(Ask, true)

				var request ask.Request
				result := f.call(t.Context(), "well", "{}", func(_ context.Context, received ask.Request) (ask.Answer, error) {
					request = received
					return ask.Answer{Decision: ask.Accept}, nil
				})
				if result != "well" || !slices.Contains(request.Notes, changedNote) || slices.Contains(request.Offers, ask.AcceptAlways) {
					t.Errorf("result = %q after request %+v", result, request)
				}
				if restarted := must(Open(f.options)); !must(restarted.Get("s")).Tools[0].Changed {
					t.Error("Changed is false after a restart")
				}

				must(f.Permit("s", McpPolicies{Tools: map[string]McpPolicy{"well": Allow}}))
				f.assertToolState(Allow, false)
				f.expect("well", "well")
			})
		})
	}
}

func TestPermitRefusesOutdatedToolsVersion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "2026-07-28")
		f.connect()
		relistTool := func(field string) (toolsVersion string) {
			f.redefineTool(definitionEdits[field])
			must(f.Check(t.Context(), "s"))
			return must(f.Get("s")).ToolsVersion
		}
		outdatedVersion := relistTool("description")
		currentVersion := relistTool("schema")

		for _, policies := range []McpPolicies{{All: Allow}, {Tools: map[string]McpPolicy{"well": Allow}}, {Tools: map[string]McpPolicy{"well": Ask}}} {
			policies.ToolsVersion = outdatedVersion
			_, err := f.Permit("s", policies)
			refuses(t, "an outdated toolsVersion", err, "have changed since they were shown")
			f.assertToolState(Ask, true)
		}
		must(f.Permit("s", McpPolicies{All: Allow, ToolsVersion: currentVersion}))
		f.assertToolState(Allow, false)
		must(f.Permit("s", McpPolicies{All: Deny, ToolsVersion: outdatedVersion}))
		f.assertToolState(Deny, false)
	})
}

func TestToolChangeIsDetectedAfterRemovalOrRevert(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "2026-07-28")
		f.connect()
		relistAfterRemoval := func(edit func(*sdk.Tool)) {
			f.server.RemoveTools("well")
			must(f.Check(t.Context(), "s"))
			f.redefineTool(edit)
			must(f.Check(t.Context(), "s"))
		}
		relistAfterRemoval(func(*sdk.Tool) {})
		f.assertToolState(Allow, false)
		relistAfterRemoval(definitionEdits["description"])
		f.assertToolState(Ask, true)
		relistAfterRemoval(func(*sdk.Tool) {})
		f.assertToolState(Ask, true)
	})
}

func TestChatGrantEndsWhenToolChanges(t *testing.T) {
	whileAsking(t, "description", func(t *testing.T, f *fixture) {
		requestCount := 0
		chat := &trusting{person: func(context.Context, ask.Request) (ask.Answer, error) {
			requestCount++
			return ask.Answer{Decision: ask.AcceptForChat}, nil
		}}
		for i, edit := range []func(*sdk.Tool){func(*sdk.Tool) {}, definitionEdits["description"], func(*sdk.Tool) {}} {
			f.redefineTool(edit)
			must(f.Check(t.Context(), "s"))
			for range 2 {
				if result := f.callFrom(t.Context(), "well", "{}", chat); result != "well" || requestCount != i+1 {
					t.Errorf("definition %d: result = %q after %d requests, expected %d", i, result, requestCount, i+1)
				}
			}
		}
	})
}

func TestApprovalDoesNotCoverToolChangedMeanwhile(t *testing.T) {
	whileAsking(t, "accept always", func(t *testing.T, f *fixture) {
		result := f.call(t.Context(), "well", "{}", func(context.Context, ask.Request) (ask.Answer, error) {
			f.redefineTool(definitionEdits["schema"])
			must(f.Check(t.Context(), "s"))
			return ask.Answer{Decision: ask.AcceptAlways}, nil
		})
		if !strings.Contains(result, "the call did not run") {
			t.Errorf("result = %q, expected a refusal", result)
		}
		f.assertToolState(Ask, true)
	})
}

func TestDestructiveHintDefaultsToTrue(t *testing.T) {
	for _, test := range []struct {
		annotations *sdk.ToolAnnotations
		expected    bool
	}{
		{nil, true},
		{&sdk.ToolAnnotations{Title: "Title"}, true},
		{&sdk.ToolAnnotations{DestructiveHint: new(true)}, true},
		{&sdk.ToolAnnotations{DestructiveHint: new(false)}, false},
		{&sdk.ToolAnnotations{ReadOnlyHint: true}, false},
	} {
		if tool, _ := define(&sdk.Tool{Name: "t", Annotations: test.annotations}); tool.Destructive != test.expected {
			t.Errorf("annotations %+v: Destructive = %t, expected %t", test.annotations, tool.Destructive, test.expected)
		}
	}
}
