package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/transcript"
)

// declined is what the model is told, and what comes back as the call's result.
const declined = "The user declined this."

// answer puts one of Claude Code's requests to a person, without waiting for them.
func (x *exchange) answer(ctx context.Context, id string, asked gjson.Result) {
	reply := func(response object) {
		response["request_id"] = id
		x.send(object{"type": "control_response", "response": response})
	}
	if asked.Get("subtype").Str == "hook_callback" {
		x.asking.Go(func() { reply(x.runHook(asked)) })
		return
	}
	if asked.Get("subtype").Str != "can_use_tool" {
		x.asking.Go(func() { reply(object{"subtype": "error", "error": "Codex Bridge cannot show this request."}) })
		return
	}
	c := x.story.call(asked.Get("tool_use_id").Str, asked.Get("tool_name").Str, asked.Get("input"))
	request := c.request(x.Dir)
	request.Reason = cmp.Or(c.input.Get("description").Str, asked.Get("decision_reason").Str)
	ctx, withdraw := context.WithCancel(ctx)
	x.asked[id] = withdraw
	if c.writes() { // what is written while it waits is not its doing
		x.story.working(c.id, c.path(), true)
	}
	x.asking.Go(func() {
		defer withdraw()
		answer := x.Ask(ctx, request, c.path())
		if ctx.Err() != nil {
			return
		}
		verdict := object{"behavior": "allow", "updatedInput": c.answered(answer)}
		if answer.Decision == ask.Decline {
			verdict = object{"behavior": "deny", "message": declined}
		} else if c.writes() {
			x.story.working(c.id, c.path(), false)
		}
		x.Items.Restart(c.id) // the wait is no part of its duration
		reply(object{"subtype": "success", "response": verdict})
	})
}

// request shows all that the call would do: nothing in it is cut short.
func (c *call) request(dir string) ask.Request {
	request := ask.Request{Agent: c.item.Agent}
	switch c.item.Kind {
	case transcript.Command:
		request.Kind, request.Title, request.Command = ask.Command, "Run a command", c.input.Get("command").Str
		request.Notes = []string{"Claude runs this on the computer, outside the sandbox."}
	case transcript.Patch:
		request.Kind, request.Title, request.Diff = ask.Patch, "Change "+c.item.Title, c.proposal(dir, contentOf(dir, c.path()))
	case transcript.Question:
		request.Kind, request.Title = ask.Questions, "Claude has a question"
		for i, q := range c.input.Get("questions").Array() {
			question := ask.Question{ID: strconv.Itoa(i + 1), Header: q.Get("header").Str, Text: q.Get("question").Str, Options: []ask.Choice{}}
			for _, option := range q.Get("options").Array() {
				question.Options = append(question.Options, ask.Choice{Label: option.Get("label").Str, Description: option.Get("description").Str})
			}
			request.Questions = append(request.Questions, question)
		}
	default:
		request.Kind, request.Arguments = ask.Tool, c.input.Get("@pretty").Raw
		request.Server, request.Tool = c.origin()
		request.Title = "Use " + request.Tool
	}
	return request
}

// answered returns the call's input, which for questions carries their answers back.
func (c *call) answered(answer ask.Answer) object {
	input := object{}
	for name, value := range c.input.Map() {
		input[name] = json.RawMessage(value.Raw)
	}
	if c.item.Kind == transcript.Question {
		answers := object{}
		for i, q := range c.input.Get("questions").Array() {
			answers[q.Get("question").Str] = answer.Answers[strconv.Itoa(i+1)]
		}
		input["answers"] = answers
	}
	return input
}
