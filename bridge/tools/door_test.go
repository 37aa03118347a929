package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/transcript"
)

// chat is a person who gives one decision, and the tools that they are offered.
type chat struct {
	decision ask.Decision
	asked    []ask.Request
	shown    transcript.Item
	trust    transcript.Trust
	tools    []Tool
}

func (c *chat) Servers(*Turn) []Server { return []Server{{Name: "s", Tools: c.tools}} }

func (c *chat) Show(_ string, item transcript.Item, _ ...[]byte) { c.shown = item }

func (c *chat) Ask(_ context.Context, request ask.Request) (ask.Answer, error) {
	c.asked = append(c.asked, request)
	return ask.Answer{Decision: c.decision}, nil
}

func (c *chat) Trust(edit func(*transcript.Trust)) (transcript.Trust, error) {
	if edit != nil {
		edit(&c.trust)
	}
	return c.trust, nil
}

func says(text string) func(context.Context, *Call) (Result, error) {
	return func(context.Context, *Call) (Result, error) { return Result{Text: text}, nil }
}

// post calls a tool as Codex does, and returns the status and the result's text.
func post(d *Door, token, tool, arguments string) (int, string) {
	body := fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`, tool, arguments)
	request, reply := httptest.NewRequest(http.MethodPost, "http://127.0.0.1/s", strings.NewReader(body)), httptest.NewRecorder()
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	d.ServeHTTP(reply, request)
	return reply.Code, gjson.Get(reply.Body.String(), "result.content.0.text").Str
}

func TestATokenCountsOnlyWhileItsTurnRuns(t *testing.T) {
	c := &chat{tools: []Tool{{Name: "t", Run: says("ran")}}}
	door := &Door{Providers: []Provider{c}}
	life, end := context.WithCancel(t.Context())
	first, other := door.Open(&Turn{Chat: "a", Life: life, Host: c}), door.Open(&Turn{Chat: "b", Life: t.Context(), Host: c})
	if _, text := post(door, first.Token, "t", "{}"); text != "ran" || first.Token == other.Token {
		t.Fatalf("got %q with the tokens %s and %s", text, first.Token, other.Token)
	}
	end()
	for _, token := range []string{first.Token, "", "a"} {
		if status, _ := post(door, token, "t", "{}"); status != http.StatusForbidden {
			t.Errorf("the token %q got status %d", token, status)
		}
	}
	if again := door.Open(&Turn{Chat: "a", Life: t.Context(), Host: c}); again != first {
		t.Error("an unchanged set of tools would have the thread loaded afresh")
	}
	c.tools[0].Description = "New."
	if door.Open(&Turn{Chat: "a", Life: t.Context(), Host: c}) == first {
		t.Error("a changed tool would go unnoticed")
	}
}

func TestTheSDKsClientUnderstandsTheDoorInEachVersion(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n"
	c := &chat{tools: []Tool{Typed(Tool{Name: "t"}, func(_ context.Context, _ *Call, in struct{ Say string }) (Result, error) {
		return Result{Text: in.Say, Failed: true, Files: [][]byte{[]byte(png), []byte("BM, a bitmap"), []byte("%PDF-")}}, nil
	})}}
	door := &Door{Providers: []Provider{c}}
	token := door.Open(&Turn{Chat: "a", Life: t.Context(), Host: c}).Token
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Authorization", "Bearer "+token)
		door.ServeHTTP(w, r)
	}))
	defer server.Close()
	for _, version := range []string{"2025-06-18", "2025-11-25", "2026-07-28"} {
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(),
			&mcp.StreamableClientTransport{Endpoint: server.URL + "/s"}, &mcp.ClientSessionOptions{ProtocolVersion: version})
		if err != nil || session.InitializeResult().ProtocolVersion != version {
			t.Fatalf("no session of %s: %v", version, err)
		}
		if list, err := session.ListTools(t.Context(), nil); err != nil || len(list.Tools) != 1 || list.CacheScope != "private" {
			t.Errorf("%s lists %+v, %v", version, list, err)
		}
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "t", Arguments: map[string]string{"Say": "<é>"}})
		want := []mcp.Content{&mcp.TextContent{Text: "<é>"}, &mcp.ImageContent{MIMEType: "image/png", Data: []byte(png)}}
		if err != nil || !result.IsError || result.NeedsInput() || !reflect.DeepEqual(result.Content, want) {
			t.Errorf("%s gives %+v, %v", version, result, err)
		}
		session.Close()
	}
}

func TestDeeplyNestedArgumentsAreShownWholeAndNoLarger(t *testing.T) {
	c := &chat{decision: ask.Accept, tools: []Tool{{Name: "t", Ask: true, Run: says("ran")}}}
	door := &Door{Providers: []Provider{c}}
	token := door.Open(&Turn{Chat: "a", Life: t.Context(), Host: c}).Token
	deep := `{"a":1e999,"b":` + strings.Repeat("[", 900) + strings.Repeat("1,", 1000) + "1" + strings.Repeat("]", 900) + "}"
	for arguments, want := range map[string]string{deep: deep, `{"a":[1]}`: "{\n  \"a\": [\n    1\n  ]\n}"} {
		c.asked = nil
		if post(door, token, "t", arguments); c.asked[0].Arguments != want {
			t.Errorf("%d bytes of arguments are shown as %d", len(arguments), len(c.asked[0].Arguments))
		}
	}
}

func TestWhatAsks(t *testing.T) {
	c := &chat{tools: []Tool{
		{Name: "asks", Ask: true, Run: says("ran")}, {Name: "asksOutside", Ask: true, Outside: true, Run: says("ran")},
		{Name: "outside", Outside: true, Run: says("ran")}, {Name: "home", ReadsHome: true, Run: says("ran")},
	}}
	door := &Door{Providers: []Provider{c}}
	token := door.Open(&Turn{Chat: "a", Life: t.Context(), Host: c}).Token
	usual, strict := []ask.Decision{ask.Accept, ask.AcceptForChat, ask.Decline}, []ask.Decision{ask.Accept, ask.Decline}
	for i, step := range []struct {
		tool     string
		decision ask.Decision
		offers   []ask.Decision
	}{
		{"outside", "", nil}, {"asks", ask.Decline, usual}, {"asks", ask.Accept, usual}, {"asks", ask.AcceptForChat, usual}, {"asks", "", nil},
		{"asksOutside", ask.AcceptForChat, usual}, {"home", "", nil},
		{"outside", ask.Decline, strict}, {"asksOutside", ask.Accept, strict}, {"asksOutside", ask.Accept, strict}, {"asks", "", nil},
	} {
		c.decision, c.asked = step.decision, nil
		_, text := post(door, token, step.tool, "{}")
		if asked := append(c.asked, ask.Request{})[0]; !slices.Equal(asked.Offers, step.offers) || (text == "ran") == (step.decision == ask.Decline) {
			t.Errorf("step %d, %+v, offered %v and gave %q", i, step, asked.Offers, text)
		}
	}
}

func TestWhatIsTooLargeUnknownOrSecretDoesNotPass(t *testing.T) {
	c := &chat{tools: []Tool{{Name: "echo", Run: says("it is hunter2-key")}, {Name: "flood", Run: says(strings.Repeat("x", maxText+1))}}}
	door := &Door{Providers: []Provider{c}, Secrets: func() Redactor { return NewRedactor([]string{"hunter2-key"}) }}
	token := door.Open(&Turn{Chat: "a", Life: t.Context(), Host: c}).Token
	large, _ := json.Marshal(map[string]string{"a": strings.Repeat("é", maxArguments)})
	for _, test := range [][3]string{
		{"echo", "null", "it is " + Redacted}, {"echo", string(large), "256 KiB"}, {"flood", "{}", "512 KiB"}, {"gone", "{}", "not allowed"},
	} {
		if _, text := post(door, token, test[0], test[1]); !strings.Contains(text, test[2]) || c.shown.Text != text || len(c.shown.Arguments) > 5000 {
			t.Errorf("%s gave %.100q, and showed %.100q", test[0], text, c.shown.Text)
		}
	}
}
