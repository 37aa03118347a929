package retell

import (
	"fmt"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/shell"
)

// Request fills in what Codex asks in dir: to run a command, to apply the item's patch, or questions.
func Request(request *ask.Request, e *codex.Event, item *codex.Item, dir string) {
	switch e.Method {
	case codex.PatchApproval:
		request.Kind, request.Title, request.Diff = ask.Patch, "Change "+fileNames(item.Changes, dir), diffOf(item.Changes, dir)
	case codex.CommandApproval:
		request.Kind, request.Title, request.Command = ask.Command, "Run a command", shell.Readable(e.Command)
		if cwd := prose.Relative(dir, e.Cwd); cwd != "." {
			request.Cwd = cwd
		}
		if e.Kind == codex.WriteStdin {
			request.Title = "Type into a running command"
		}
	case codex.UserInput:
		request.Kind, request.Title = ask.Questions, "Codex has a question"
		for _, q := range e.Questions {
			question := ask.Question{ID: q.ID, Header: q.Header, Text: q.Question, Secret: q.IsSecret, Options: []ask.Choice{}}
			for _, option := range q.Options {
				question.Options = append(question.Options, ask.Choice(option))
			}
			request.Questions = append(request.Questions, question)
		}
	}
}

// Suggestion returns the request for a message's questions, which hold nothing up.
func Suggestion(message *codex.Item) ask.Request {
	request := ask.Request{Kind: ask.Questions, Title: "Codex would like to know", Optional: true}
	for i, q := range message.Questions {
		question := ask.Question{ID: fmt.Sprint(i + 1), Text: q.Title, Options: []ask.Choice{}}
		for _, label := range q.Options {
			question.Options = append(question.Options, ask.Choice{Label: label})
		}
		request.Questions = append(request.Questions, question)
	}
	return request
}
