package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Thread is the summary of a conversation that any client may have begun. Times are in Unix seconds.
type Thread struct {
	ID, Name, Preview      string
	Cwd, ProjectID         string
	Model, ReasoningEffort string
	Path                   string // of its rollout
	CreatedAt, UpdatedAt   int64
	Status                 ThreadStatus

	Ephemeral                          bool
	ParentThreadID, AttachedToThreadID string
	AgentNickname                      string
}

// ThreadStatus says what the server that is asked is doing with a thread.
type ThreadStatus struct{ Type string }

// Active reports whether a turn is under way.
func (s ThreadStatus) Active() bool { return s.Type == "active" }

// PastTurn is a turn as Codex has recorded it.
type PastTurn struct {
	Turn
	Items                  []Step
	StartedAt, CompletedAt int64
	DurationMs             int64
}

// Running reports whether this server is still at it.
func (t PastTurn) Running() bool { return t.Status == "inProgress" }

// Cut reports whether the record just ends: after a crash, or because another process is still writing it.
func (t PastTurn) Cut() bool { return t.Running() || t.Status == "interrupted" && t.CompletedAt == 0 }

// A Step is an item in full. Of a person's message and of a tool's result, Text has the words.
type Step struct {
	Item
	Images                     []string // data URLs
	Arguments                  string
	StartedAtMs, CompletedAtMs int64
}

// worded are the kinds of item whose words come in parts.
var worded = []string{"userMessage", "hookPrompt", "mcpToolCall", "dynamicToolCall", "functionCallOutput"}

// UnmarshalJSON reads the fields whose types differ from one kind of item to the next.
func (s *Step) UnmarshalJSON(data []byte) error {
	if err := decode(data, &s.Item); err != nil {
		return err
	}
	var content gjson.Result
	var texts []string
	for key, value := range gjson.ParseBytes(data).ForEach {
		switch key.Str {
		case "arguments":
			s.Arguments = value.Raw
		case "startedAtMs":
			s.StartedAtMs = value.Int()
		case "completedAtMs":
			s.CompletedAtMs = value.Int()
		case "error":
			texts = append(texts, value.Get("message").Str)
		case "result":
			content = value.Get("content")
		case "content", "contentItems", "output", "fragments":
			content = value
		}
	}
	if !slices.Contains(worded, s.Type) {
		return nil
	}
	for _, part := range content.Array() {
		switch kind, text, url := part.Get("type").Str, part.Get("text"), part.Get("[url,imageUrl,image_url].0").Str; {
		case text.Exists(), part.Type == gjson.String:
			texts = append(texts, cmp.Or(text.Str, part.Str))
		case strings.HasPrefix(url, "data:image/"):
			s.Images = append(s.Images, url)
		case kind != "skill" && kind != "mention": // which the text names
			texts = append(texts, "["+cmp.Or(part.Get("path").Str, kind)+"]")
		}
	}
	s.Text = strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
	return nil
}

type page[T any] struct {
	Data       []T
	NextCursor string
}

// pages passes on each element of a list, until visit returns false.
func pages[T any](ctx context.Context, s *Session, method string, params table, visit func(T) bool) error {
	for {
		var page page[T]
		if err := s.call(ctx, method, params, &page); err != nil {
			return missing(err)
		}
		for _, element := range page.Data {
			if !visit(element) {
				return nil
			}
		}
		if page.NextCursor == "" || page.NextCursor == params["cursor"] {
			return nil
		}
		params["cursor"] = page.NextCursor
	}
}

func all[T any](ctx context.Context, s *Session, method string, params table) (list []T, err error) {
	err = pages(ctx, s, method, params, func(element T) bool {
		list = append(list, element)
		return true
	})
	return list, err
}

// Threads returns up to limit of the threads that people have begun, the latest first.
func (s *Session) Threads(ctx context.Context, archived bool, limit int) (threads []Thread, err error) {
	params := table{
		"archived": archived, "limit": min(limit, 100), "sortKey": "updated_at",
		// By default, those of `codex exec` and of other providers are left out.
		"sourceKinds": []string{"cli", "vscode", "exec", "appServer", "unknown"}, "modelProviders": []string{},
	}
	listed := map[string]bool{} // one that has been reverted comes once for each of its files
	err = pages(ctx, s, "thread/list", params, func(thread Thread) bool {
		if !listed[thread.ID] && !thread.Ephemeral {
			threads, listed[thread.ID] = append(threads, thread), true
		}
		return len(threads) < limit
	})
	return threads, err
}

// LoadedThreads returns the ids of the threads in the server's memory.
func (s *Session) LoadedThreads(ctx context.Context) ([]string, error) {
	return all[string](ctx, s, "thread/loaded/list", table{})
}

// ReadThread returns a thread's summary, without loading it.
func (s *Session) ReadThread(ctx context.Context, id string) (Thread, error) {
	var reply struct{ Thread Thread }
	err := s.call(ctx, "thread/read", table{"threadId": id}, &reply)
	if refused(err, "not loaded") || refused(err, "invalid thread id") {
		err = ErrNoThread
	}
	return reply.Thread, missing(err)
}

// Outline returns a thread's turns without their items, oldest first.
func (s *Session) Outline(ctx context.Context, id string) ([]PastTurn, error) {
	return all[PastTurn](ctx, s, "thread/turns/list", table{"threadId": id, "itemsView": "notLoaded", "sortDirection": "asc", "limit": 100})
}

// turnsPerPage is few, since each comes with all of its output.
const turnsPerPage = 10

// Turns passes on a thread's turns with their items, the oldest or else the newest first, until visit returns false.
func (s *Session) Turns(ctx context.Context, id string, oldestFirst bool, visit func(PastTurn) bool) error {
	params := table{"threadId": id, "itemsView": "full", "limit": turnsPerPage}
	if oldestFirst {
		params["sortDirection"] = "asc"
	}
	return unlessBlank(pages(ctx, s, "thread/turns/list", params, visit))
}

// unlessBlank drops Codex's refusal to list the turns of a thread that has had none.
func unlessBlank(err error) error {
	if refused(err, "is not materialized yet") {
		return nil
	}
	return err
}

// TurnsBefore returns a page of turns, the newest first, and the cursor of those before them, if any.
func (s *Session) TurnsBefore(ctx context.Context, id, cursor string) (turns []PastTurn, next string, err error) {
	params := table{"threadId": id, "itemsView": "full", "limit": turnsPerPage}
	if cursor != "" {
		params["cursor"] = cursor
	}
	var reply page[PastTurn]
	err = s.call(ctx, "thread/turns/list", params, &reply)
	return reply.Data, reply.NextCursor, unlessBlank(missing(err))
}

// Project is a group of threads that a client has made.
type Project struct {
	ID, Name string
	Roots    []struct{ Path string }
}

// Projects returns them in their order. A server that is too old to have any refuses.
func (s *Session) Projects(ctx context.Context) ([]Project, error) {
	return all[Project](ctx, s, "project/list", table{"sortKey": "position"})
}

// Configuration returns the server's settings, secrets and all, and with them those of the project in dir, if one is named.
func (s *Session) Configuration(ctx context.Context, dir string) (json.RawMessage, error) {
	params := table{}
	if dir != "" {
		params["cwd"] = dir
	}
	var reply struct{ Config json.RawMessage }
	err := s.call(ctx, "config/read", params, &reply)
	return reply.Config, err
}

// Plugin is one that the server has installed.
type Plugin struct {
	ID, Name, Version, LocalVersion string
	Installed, Enabled              bool
	Interface                       struct{ DisplayName, ShortDescription string }
}

// Plugins does not ask for the whole catalogue, since Codex upgrades plugins when it lists that.
func (s *Session) Plugins(ctx context.Context) (plugins []Plugin, err error) {
	var reply struct {
		Marketplaces []struct{ Plugins []Plugin }
	}
	err = s.call(ctx, "plugin/installed", table{}, &reply)
	for _, marketplace := range reply.Marketplaces {
		plugins = append(plugins, marketplace.Plugins...)
	}
	return slices.DeleteFunc(plugins, func(p Plugin) bool { return !p.Installed }), err
}
