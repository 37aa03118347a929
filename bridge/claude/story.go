package claude

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/transcript"
)

// reminder begins a block of a message that is meant for the model alone.
const reminder = "<system-reminder>"

// Items takes the steps of a conversation, as a transcript.Turn does.
type Items interface {
	Open(key string, item transcript.Item)
	Append(key, text string)
	Restart(key string)
	Close(key string, item transcript.Item, images ...[]byte)
}

// A story turns Claude Code's lines into items. Its output and its saved sessions have the same lines.
type story struct {
	dir      string
	items    Items
	working  func(call, path string, done bool)
	calls    map[string]*call // that have no result yet
	retrying bool
	fault    string // the kind of the last failed request to the model
}

func newStory(dir string, items Items) *story {
	return &story{dir: dir, items: items, working: func(string, string, bool) {}, calls: map[string]*call{}}
}

// streamed are the kinds of block that stream. Each holds its text in a field named as it is.
var streamed = map[string]transcript.ItemKind{"text": transcript.Answer, "thinking": transcript.Reasoning}

func (s *story) hear(line gjson.Result) {
	parent, agent := line.Get("parent_tool_use_id").Str, ""
	if delegated := s.calls[parent]; delegated != nil {
		agent = cmp.Or(delegated.input.Get("description").Str, "helper")
	}
	switch line.Get("type").Str {
	case "stream_event":
		event := line.Get("event")
		if kind, isDelta := strings.CutSuffix(event.Get("delta.type").Str, "_delta"); isDelta && streamed[kind] != "" {
			s.items.Append(kind+" "+parent, event.Get("delta."+kind).Str)
		} else if kind := event.Get("content_block.type").Str; streamed[kind] != "" {
			s.items.Open(kind+" "+parent, transcript.Item{Kind: streamed[kind], Agent: agent})
		}
	case "assistant":
		if s.fault = line.Get("error").Str; s.fault != "" {
			return // the turn's end says it
		}
		if s.retrying {
			s.retrying = false
			s.items.Close("a retry", notice("A request to Claude failed, and was tried again."))
		}
		for _, block := range line.Get("message.content").Array() {
			if kind := block.Get("type").Str; streamed[kind] != "" {
				s.items.Close(kind+" "+parent, transcript.Item{Kind: streamed[kind], Status: transcript.Completed, Text: block.Get(kind).Str, Agent: agent})
			} else if kind == "tool_use" {
				s.begin(newCall(s.dir, block.Get("id").Str, block.Get("name").Str, block.Get("input")), agent)
			}
		}
	case "user":
		for _, block := range line.Get("message.content").Array() {
			if c := s.calls[block.Get("tool_use_id").Str]; c != nil {
				s.finish(c, block, line.Get("[tool_use_result,toolUseResult].0"))
			}
		}
	case "system":
		switch line.Get("subtype").Str {
		case "api_retry":
			s.retrying = true
			s.items.Open("a retry", notice(fmt.Sprintf("A request to Claude failed. Trying again, %d of %d.", line.Get("attempt").Int(), line.Get("max_retries").Int())))
		case "compact_boundary":
			s.items.Close("a notice", notice("Claude compacted the conversation."))
		}
	}
}

func notice(text string) transcript.Item {
	return transcript.Item{Kind: transcript.Notice, Status: transcript.Completed, Text: text}
}

func (s *story) begin(c *call, agent string) {
	c.item.Agent, s.calls[c.id] = agent, c
	if c.writes() {
		s.working(c.id, c.path(), false)
	}
	s.items.Open(c.id, c.item)
}

// call returns the call that a request is about, with the input that would really be used.
func (s *story) call(id, name string, input gjson.Result) *call {
	c, agent := newCall(s.dir, id, name, input), ""
	if announced := s.calls[id]; announced != nil {
		agent = announced.item.Agent
	}
	s.begin(c, agent)
	return c
}

func (s *story) finish(c *call, result, details gjson.Result) {
	delete(s.calls, c.id)
	if c.writes() {
		s.working(c.id, c.path(), true)
	}
	s.items.Close(c.id, c.finished(s.dir, result, details))
}

// textOf joins the text of a message's or a result's content, which is a string or blocks.
func textOf(content gjson.Result) string {
	if content.Type == gjson.String {
		return content.Str
	}
	var texts []string
	for _, block := range content.Array() {
		if text := block.Get("text").Str; text != "" && !strings.HasPrefix(text, reminder) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n\n")
}
