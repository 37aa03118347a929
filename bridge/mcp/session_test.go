package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/tools"
)

func hang(ctx context.Context, _ *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

// asks puts a form whose message is the call's arguments, and tells what came back.
func asks(schema string) handler {
	return func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		if answer, ok := r.Params.InputResponses["form"].(*sdk.ElicitResult); ok {
			return text("%s %v", answer.Action, answer.Content["zebra"])
		}
		form := &sdk.ElicitParams{Message: string(r.Params.Arguments), RequestedSchema: json.RawMessage(schema)}
		return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{"form": form}}, nil
	}
}

const twoFields = `{"type": "object", "properties": {"zebra": {"type": "string"}, "apple": {"type": "boolean"}}}`

func TestASessionIsSharedStartedOnDemandAndEndedWhenIdle(t *testing.T) {
	inEachEra(t, func(t *testing.T, f *fixture) {
		f.connect()
		count := func(when string, started, running int32, state McpState) {
			t.Helper()
			synctest.Wait()
			if now := must(f.Get("s")).State; f.started.Load() != started || f.running.Load() != running || now != state {
				t.Errorf("%s: %d started, %d running, %s", when, f.started.Load(), f.running.Load(), now)
			}
		}
		count("before any call", 0, 0, Ready)
		var chats sync.WaitGroup
		for range 5 {
			chats.Go(func() { f.expect("well", "well") })
		}
		chats.Wait()
		time.Sleep(idleAfter - time.Second)
		f.expect("well", "well")
		time.Sleep(idleAfter - time.Second)
		count("while in use", 1, 1, Connected)
		time.Sleep(time.Second)
		count("when idle", 1, 0, Ready)
		f.expect("well", "well")
		count("after the next call", 2, 1, Connected)
	})
}

func TestEachFormReachesItsOwnChatHoweverLongItWaits(t *testing.T) {
	inEachEra(t, func(t *testing.T, f *fixture) {
		f.define("form", asks(twoFields))
		f.connect()
		var chats sync.WaitGroup
		for chat := range 3 {
			chats.Go(func() {
				arguments := fmt.Sprintf(`{"chat":%d}`, chat)
				got := f.call(t.Context(), "form", arguments, func(_ context.Context, r ask.Request) (ask.Answer, error) {
					if r.Message != arguments || r.Server != "s" || len(r.Fields) != 2 || r.Fields[0].Name != "zebra" {
						t.Errorf("chat %d was asked %+v", chat, r)
					}
					time.Sleep(time.Hour)
					return ask.Answer{Decision: ask.Accept, Content: map[string]any{"zebra": fmt.Sprint(chat)}}, nil
				})
				if got != fmt.Sprint("accept ", chat) {
					t.Errorf("chat %d was told %q", chat, got)
				}
			})
		}
		time.Sleep(time.Minute)
		f.expect("well", "well")
		chats.Wait()
	})
}

func TestAFormIsDeclinedWithNobodyThereAndWithdrawnByStop(t *testing.T) {
	inEachEra(t, func(t *testing.T, f *fixture) {
		f.define("form", asks(twoFields))
		f.define("password", asks(`{"type": "object", "properties": {"password": {"type": "string"}}}`))
		f.connect()
		unattended := f.call(t.Context(), "form", "{}", func(context.Context, ask.Request) (ask.Answer, error) { return ask.Answer{}, tools.ErrUnattended })
		password := f.call(t.Context(), "password", "{}", func(_ context.Context, r ask.Request) (ask.Answer, error) {
			return ask.Answer{Decision: r.Offers[0]}, nil
		})
		turn, stop := context.WithCancel(t.Context())
		defer stop()
		stopped := f.call(turn, "form", "{}", func(ctx context.Context, _ ask.Request) (ask.Answer, error) {
			stop()
			<-ctx.Done()
			return ask.Answer{}, ctx.Err()
		})
		if unattended != "decline <nil>" || password != "decline <nil>" || !strings.Contains(stopped, "stopped") || must(f.Get("s")).Error != "" {
			t.Errorf("unattended %q, password %q, stopped %q, %+v", unattended, password, stopped, must(f.Get("s")))
		}
		f.expect("well", "well")
	})
}

func TestAMisbehavingServerFailsOnlyThatCall(t *testing.T) {
	inEachEra(t, func(t *testing.T, f *fixture) {
		writes := func(text string, times int) handler {
			return func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				io.WriteString(*f.pipe.Load(), strings.Repeat(text, times))
				return hang(ctx, r)
			}
		}
		var nulls string // as the reply to whichever id the call has
		for id := range 9 {
			nulls += fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"result":{"inputRequests":{"a":null}}}`+"\n", id)
		}
		cases := []struct {
			name, told string
			run        handler
		}{
			{"hangs", "did not answer within 120 seconds", hang},
			{"crashes", "stopped", func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				(*f.pipe.Load()).Close()
				return hang(ctx, r)
			}},
			{"babbles", "without a proper answer", writes("Traceback\n", 1)},
			{"nulls", "without a proper answer", writes(nulls, 1)},
			{"floods", "flooded", writes(`{"jsonrpc":"2.0","method":"notifications/message","params":{}}`+"\n", 2*maxMessages)},
			{"swells", "more than 12 MiB", writes(strings.Repeat(" ", 1<<20), 13)},
			{"pesters", "kept asking", func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{}, RequestState: "again"}, nil
			}},
		}
		for _, c := range cases {
			f.define(c.name, c.run)
		}
		f.connect()
		for _, c := range cases {
			if c.name == "pesters" && strings.HasSuffix(t.Name(), "2025-11-25") {
				c.told = "refused the call" // by the server's own SDK
			} else {
				f.expect(c.name, c.told)
				if shown := must(f.Get("s")); shown.State != Failed || !strings.Contains(shown.Error, c.told) {
					t.Errorf("after a server that %s: %+v", c.name, shown.Error)
				}
			}
			f.expect(c.name, c.told)
			f.expect("well", "well")
			if shown := must(f.Get("s")); shown.State != Connected {
				t.Errorf("after a good call: %s", shown.State)
			}
		}
		if time.Sleep(idleAfter + time.Second); f.running.Load() != 0 {
			t.Errorf("%d servers still run", f.running.Load())
		}
	})
}

func TestProgressEarnsPatienceButNotForEver(t *testing.T) {
	inEachEra(t, func(t *testing.T, f *fixture) {
		works := func(minutes int) handler {
			return func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				for range minutes {
					select {
					case <-time.After(time.Minute):
						r.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken()})
					case <-ctx.Done():
					}
				}
				return text("done")
			}
		}
		f.define("slow", works(20))
		f.define("endless", works(40))
		f.connect()
		f.expect("slow", "done")
		f.expect("endless", "did not answer")
	})
}

func TestPauseAndRemovalEndCallsAndOutliveTheService(t *testing.T) {
	inEachEra(t, func(t *testing.T, f *fixture) {
		f.define("hang", hang)
		f.connect()
		saved := func() []McpServer { return must(must(Open(f.options)).List()).Servers }
		during := func(change func()) {
			t.Helper()
			time.AfterFunc(time.Second, change)
			f.expect("hang", "paused, changed or removed")
			if synctest.Wait(); f.running.Load() != 0 || f.offeredNames() != nil {
				t.Errorf("%d run, and %v are offered", f.running.Load(), f.offeredNames())
			}
		}
		during(func() { f.Change(t.Context(), "s", McpChange{Paused: new(true)}) })
		if all := saved(); all[0].State != Paused || all[0].Permitted != 2 {
			t.Errorf("after a restart: %+v", all)
		}
		must(f.Change(t.Context(), "s", McpChange{Paused: new(false)}))
		during(func() { f.Remove("s") })
		if again := must(f.Add(t.Context(), NewMcpServer{Name: "s", Package: "p", Digest: "d"})); again.Permitted != 0 || again.State != Paused {
			t.Errorf("added again: %+v", again)
		}
	})
}

func TestNewAndRenamedToolsStartDenied(t *testing.T) {
	inEachEra(t, func(t *testing.T, f *fixture) {
		f.define("old", well)
		f.connect()
		f.server.RemoveTools("old")
		f.define("renamed", well)
		f.expect("old", "no longer exists")
		if names, shown := f.offeredNames(), must(f.Get("s")); !slices.Equal(names, []string{"well"}) || shown.ToolCount != 2 {
			t.Errorf("%v are offered of %+v", names, shown.Tools)
		}
	})
}

func TestAChangeOfToolsIsHeardDuringASession(t *testing.T) {
	inEachEra(t, func(t *testing.T, f *fixture) {
		f.define("old", well)
		f.connect()
		f.expect("old", "well")
		f.server.RemoveTools("old")
		time.Sleep(time.Second)
		f.expect("well", "well")
		if names := f.offeredNames(); !slices.Equal(names, []string{"well"}) || f.started.Load() != 1 {
			t.Errorf("%v are offered, after %d starts", names, f.started.Load())
		}
	})
}

func TestWhatCannotBeSaved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "2026-07-28")
		add := func(name, requestID, digest string) error {
			_, err := f.Add(t.Context(), NewMcpServer{RequestID: requestID, Name: name, Package: "p", Digest: digest})
			return err
		}
		permit := func(policies McpPolicies) error { _, err := f.Permit("a-b", policies); return err }
		refuses(t, "the first", add("a-b", "one", "d"), "")
		refuses(t, "its repeat", add("a-b", "one", "d"), "")
		refuses(t, "its name again", add("a-b", "two", "d"), "already")
		refuses(t, "a name that folds into it", add("a_b", "", "d"), "could not tell")
		refuses(t, "no digest", add("c", "", ""), "digest")
		refuses(t, "another digest", add("c", "", "e"), "digest")
		refuses(t, "an unknown tool", permit(McpPolicies{All: Allow, Tools: map[string]McpPolicy{"other": Allow}}), "no tool named")
		refuses(t, "an unknown policy", permit(McpPolicies{Tools: map[string]McpPolicy{"well": "yes"}}), "allow, ask or deny")
		for i := range maxServers - 1 {
			refuses(t, i, add(fmt.Sprint("s", i), "", "d"), "")
		}
		refuses(t, "one too many", add("c", "", "d"), "Up to 32")
		if must(f.Get("a-b")).Permitted != 0 {
			t.Error("a refused change was kept")
		}
		for i := range maxTools {
			f.define(fmt.Sprint("tool", i), well)
		}
		if shown := must(f.Check(t.Context(), "a-b")); !strings.Contains(shown.Error, "more than 500 tools") || shown.ToolCount != 1 {
			t.Errorf("with too many tools: %q, and %d are stored", shown.Error, shown.ToolCount)
		}
	})
}

func TestOnlyARemoteToolCountsAsOutside(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, "2026-07-28")
		f.connect()
		refuses(t, "a remote server", f.insert(record{
			Name: "remote", URL: "https://example.com", Tools: []definition{{Name: "a"}}, Policies: map[string]McpPolicy{"a": Allow},
		}), "")
		if all := f.Servers(nil); !all[0].Tools[0].Outside || all[1].Tools[0].Outside {
			t.Errorf("offered %+v", all)
		}
	})
}
