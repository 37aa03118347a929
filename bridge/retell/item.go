// Package retell puts what Codex reports into the bridge's own terms: its items,
// goals and requests. It keeps no state, so a live turn, another client's and a
// recorded one read alike.
package retell

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"
	"unicode"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/shell"
	"codexbridge/bridge/transcript"
)

// cutShort are the statuses of an item that did not complete.
var cutShort = map[string]transcript.ItemStatus{"failed": transcript.Failed, "declined": transcript.Declined, "interrupted": transcript.Stopped}

// Item translates what Codex has done in dir, with its pictures. A kind that we do not know is shown by its name.
func Item(from *codex.Item, dir string) (item transcript.Item, images [][]byte) {
	item = transcript.Item{Kind: transcript.Other, Status: cmp.Or(cutShort[from.Status], transcript.Completed)}
	switch from.Type {
	case "agentMessage":
		if item.Kind, item.Text = transcript.Answer, from.Text; len(from.Questions) > 0 {
			item.Kind = transcript.Question
		}
	case "plan":
		item.Kind, item.Text = transcript.Plan, from.Text
	case "reasoning":
		item.Kind, item.Text = transcript.Reasoning, strings.Join(from.Summary, "\n\n")
	case "commandExecution":
		item.Kind, item.Title, item.Text, item.ExitCode = transcript.Command, shell.Readable(from.Command), from.AggregatedOutput, from.ExitCode
	case "fileChange":
		item.Kind, item.Title, item.Text = transcript.Patch, fileNames(from.Changes, dir), diffOf(from.Changes, dir)
	case "webSearch":
		item.Kind, item.Title = transcript.Search, cmp.Or(from.Query, from.Action.URL)
	case "imageGeneration":
		if from.Failure.Type == "usageLimitExceeded" {
			item.Kind, item.Status, item.Text = transcript.Notice, transcript.Failed, "No image was made: the account's allowance for images is used up."
		} else {
			item.Kind, item.Text, images = transcript.Image, from.RevisedPrompt, pictures(from.Result)
		}
	case "subAgentActivity", "collabAgentToolCall":
		item.Kind, item.Title = transcript.Agent, agentNews(from.Agents())
	case "contextCompaction":
		item.Title = "Compacting the conversation"
	case "imageView":
		item.Title, item.Text = "Looked at an image", prose.Relative(dir, from.Path)
	case "enteredReviewMode":
		item.Title, item.Text = "Began a review", from.Review
	case "exitedReviewMode":
		item.Title, item.Text = "Ended a review", from.Review
	default:
		item.Title, item.Text = spaced(cmp.Or(from.Type, "activity")), from.Text
	}
	return item, images
}

// Step is Item for a turn that any client may have taken, whose messages and tool calls only Codex can tell of.
func Step(step *codex.Step, dir string) (item transcript.Item, images [][]byte) {
	item, images = Item(&step.Item, dir)
	switch step.Type {
	case "userMessage":
		item.Kind, item.Title, item.Message = transcript.User, "", step.ID
	case "mcpToolCall", "dynamicToolCall", "functionCallOutput":
		item.Kind, item.Title, item.Server = transcript.Tool, cmp.Or(step.Tool, step.Name), cmp.Or(step.Server, step.Namespace, "Codex")
		item.Arguments = transcript.Excerpt(Indented(step.Arguments))
	}
	return item, append(images, pictures(step.Images...)...)
}

// Goal returns the goal as a chat shows it. One that is complete is gone.
func Goal(goal *codex.Goal) *transcript.Goal {
	if goal == nil || goal.Status == codex.GoalComplete {
		return nil
	}
	return new(transcript.Goal(*goal))
}

func agentNews(agents []codex.Agent) string {
	if len(agents) != 1 {
		return "Working with sub-agents"
	}
	verbs := map[string]string{codex.AgentMessaged: "was sent a message", "interrupted": "was stopped", "completed": "finished"}
	return "Sub-agent " + agents[0].Name + " " + cmp.Or(verbs[agents[0].News], agents[0].News)
}

func pictures(encoded ...string) (images [][]byte) {
	for _, text := range encoded {
		if image := Decoded(text); len(image) > 0 {
			images = append(images, image)
		}
	}
	return images
}

// Decoded returns the bytes of base64 text, or of a data URL that holds such.
func Decoded(text string) []byte {
	content, err := base64.StdEncoding.DecodeString(text[strings.IndexByte(text, ',')+1:])
	if err != nil {
		return nil
	}
	return content
}

// Indented lays JSON out for reading.
func Indented(text string) string {
	var out bytes.Buffer
	json.Indent(&out, []byte(text), "", "  ")
	return out.String()
}

// spaced turns a name like mcpToolCall into "Mcp tool call".
func spaced(name string) string {
	var words strings.Builder
	for i, r := range name {
		switch {
		case i == 0:
			r = unicode.ToUpper(r)
		case unicode.IsUpper(r):
			words.WriteByte(' ')
			r = unicode.ToLower(r)
		}
		words.WriteRune(r)
	}
	return words.String()
}
