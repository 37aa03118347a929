//go:build system

package desktop

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"codexbridge/addon/e2e/rig"
)

// A reply is what the model does in answer to one request.
type reply struct {
	think, say string
	gate       chan struct{} // if set, the text's last word waits for it
	tool       string
	input      rig.Body
	status     int
}

func say(text string) reply     { return reply{say: text} }
func bash(command string) reply { return reply{tool: "Bash", input: rig.Body{"command": command}} }

// anthropic stands in for the Messages API.
type anthropic struct {
	*httptest.Server

	mu      sync.Mutex
	scripts map[string][]reply // what is left of each, by its prompt
	last    map[string]string  // the body of the last request, likewise
}

func startAnthropic(t *testing.T) *anthropic {
	a := &anthropic{scripts: map[string][]reply{}, last: map[string]string{}}
	a.Server = httptest.NewServer(a)
	t.Cleanup(a.Close)
	return a
}

// on scripts the replies to a prompt, and returns the prompt.
func (a *anthropic) on(prompt string, replies ...reply) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.scripts[prompt] = replies
	return prompt
}

func (a *anthropic) sent(prompt string) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.last[prompt]
}

// next follows the script of the latest prompt in the conversation that has one.
func (a *anthropic) next(body string) reply {
	a.mu.Lock()
	defer a.mu.Unlock()
	prompt := ""
	for _, content := range gjson.Get(body, `messages.#(role=="user")#.content`).Array() {
		for _, text := range append(content.Get("#.text").Array(), content) {
			if _, scripted := a.scripts[strings.TrimSpace(text.Str)]; scripted {
				prompt = strings.TrimSpace(text.Str)
			}
		}
	}
	a.last[prompt] = body
	replies := a.scripts[prompt]
	if len(replies) == 0 {
		return say("Done.")
	}
	a.scripts[prompt] = replies[1:]
	return replies[0]
}

func (a *anthropic) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if r.URL.Path != "/v1/messages" {
		http.NotFound(w, r)
		return
	}
	next := a.next(string(body))
	if next.status != 0 {
		http.Error(w, `{"type":"error","error":{"type":"authentication_error","message":"invalid x-api-key"}}`, next.status)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind string, event rig.Body) {
		event["type"] = kind
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, data)
		w.(http.Flusher).Flush()
	}
	index, stop := 0, "end_turn"
	block := func(start rig.Body, deltas ...rig.Body) {
		send("content_block_start", rig.Body{"index": index, "content_block": start})
		for i, delta := range deltas {
			if next.gate != nil && start["type"] == "text" && i == len(deltas)-1 {
				select {
				case <-next.gate:
				case <-r.Context().Done():
				}
			}
			send("content_block_delta", rig.Body{"index": index, "delta": delta})
		}
		send("content_block_stop", rig.Body{"index": index})
		index++
	}
	send("message_start", rig.Body{"message": rig.Body{
		"id": "msg_" + uuid.NewString(), "type": "message", "role": "assistant", "model": gjson.GetBytes(body, "model").Str,
		"content": []any{}, "usage": rig.Body{"input_tokens": 10, "output_tokens": 0},
	}})
	if next.think != "" {
		block(rig.Body{"type": "thinking", "thinking": "", "signature": ""},
			rig.Body{"type": "thinking_delta", "thinking": next.think}, rig.Body{"type": "signature_delta", "signature": "c2ln"})
	}
	if next.say != "" {
		var words []rig.Body
		for word := range strings.SplitAfterSeq(next.say, " ") {
			words = append(words, rig.Body{"type": "text_delta", "text": word})
		}
		block(rig.Body{"type": "text", "text": ""}, words...)
	}
	if next.tool != "" {
		input, _ := json.Marshal(next.input)
		stop = "tool_use"
		block(rig.Body{"type": "tool_use", "id": "toolu_" + uuid.NewString(), "name": next.tool, "input": rig.Body{}},
			rig.Body{"type": "input_json_delta", "partial_json": string(input)})
	}
	send("message_delta", rig.Body{"delta": rig.Body{"stop_reason": stop}, "usage": rig.Body{"output_tokens": 5}})
	send("message_stop", rig.Body{})
}
