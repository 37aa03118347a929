package claude

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/undo"
)

// A call is one use of a tool.
type call struct {
	id, name string
	input    gjson.Result
	item     transcript.Item // while it runs
}

func newCall(dir, id, name string, input gjson.Result) *call {
	c := &call{id: id, name: name, input: input}
	switch item := &c.item; name {
	case "Bash":
		item.Kind, item.Title = transcript.Command, input.Get("command").Str
	case "Edit", "Write":
		item.Kind = transcript.Patch
		item.Title, item.Text = undo.Quoted(prose.Relative(dir, c.path())), c.proposal(dir, nil)
	case "WebSearch", "WebFetch":
		item.Kind, item.Title = transcript.Search, input.Get("[query,url].0").Str
	case "Agent", "Task":
		item.Kind, item.Title = transcript.Agent, "Sub-agent: "+input.Get("description").Str
	case "AskUserQuestion":
		item.Kind, item.Text = transcript.Question, c.recap(nil)
	default:
		item.Kind, item.Arguments = transcript.Tool, transcript.Excerpt(input.Raw)
		item.Server, item.Title = c.origin()
		if subject := input.Get("[file_path,notebook_path,pattern,skill].0").Str; subject != "" {
			item.Title += " " + transcript.Excerpt(prose.Relative(dir, subject))
		}
	}
	return c
}

// origin splits the name of an MCP server's tool.
func (c *call) origin() (server, tool string) {
	if parts := strings.SplitN(c.name, "__", 3); len(parts) == 3 && parts[0] == "mcp" {
		return parts[1], parts[2]
	}
	return "Claude Code", c.name
}

func (c *call) writes() bool {
	return c.item.Kind == transcript.Command || c.item.Kind == transcript.Patch || c.name == "NotebookEdit"
}

// path is the file that an edit changes, and empty for any other call.
func (c *call) path() string {
	if c.item.Kind != transcript.Patch {
		return ""
	}
	return c.input.Get("file_path").Str
}

func (c *call) finished(dir string, result, details gjson.Result) transcript.Item {
	item, said := c.item, textOf(result.Get("content"))
	failed := result.Get("is_error").Bool()
	switch {
	case failed && said == declined:
		item.Status = transcript.Declined
		return item
	case failed && strings.HasPrefix(said, "The user doesn't want"): // its words for an interruption
		item.Status = transcript.Stopped
		return item
	case failed:
		item.Status, said = transcript.Failed, strings.TrimSuffix(strings.TrimPrefix(said, "<tool_use_error>"), "</tool_use_error>")
	default:
		item.Status = transcript.Completed
	}
	switch item.Kind {
	case transcript.Command:
		code := 0
		if _, err := fmt.Sscanf(said, "Exit code %d", &code); failed && err == nil {
			_, said, _ = strings.Cut(said, "\n")
			item.ExitCode = &code
		} else if !failed {
			item.ExitCode = new(0)
		}
		if details.Get("stdout").Exists() { // without what is added for the model
			said = strings.Trim(details.Get("stdout").Str+"\n"+details.Get("stderr").Str, "\n")
		}
		item.Text = said
	case transcript.Patch:
		if hunks := details.Get("structuredPatch").Array(); len(hunks) > 0 {
			item.Text = applied(prose.Relative(dir, c.path()), hunks)
		} else if details.Get("type").Str == "create" {
			item.Text = formatFileDiff(prose.Relative(dir, c.path()), "", c.input.Get("content").Str)
		}
	case transcript.Question:
		item.Text = c.recap(details.Get("answers").Map())
	case transcript.Tool:
		item.Text = said
	}
	return item
}

// recap quotes the questions with their answers, which Claude Code gives by the question's text.
func (c *call) recap(given map[string]gjson.Result) string {
	var questions []ask.Question
	answers := map[string]string{}
	for _, text := range c.input.Get("questions.#.question").Array() {
		questions, answers[text.Str] = append(questions, ask.Question{ID: text.Str, Text: text.Str}), given[text.Str].Str
	}
	return ask.Recap(questions, answers)
}
