package codextest

import (
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

// Step is one thing that the model does. Make one with a constructor below.
type Step struct {
	Kind string `json:"kind"`
	Text string `json:"text,omitempty"` // the words, the command line or the patch

	Chunk  int     `json:"chunk,omitempty"`  // characters per delta; 0 sends one delta
	PaceMs float64 `json:"paceMs,omitempty"` // from one delta to the next
	Gate   string  `json:"gate,omitempty"`   // waited at after Text
	Rest   string  `json:"rest,omitempty"`   // follows the gate

	Options []string `json:"options,omitempty"` // of a question: "label", or for Ask also "label: description"
	Agent   string   `json:"agent,omitempty"`   // in lower-case letters, digits and underscores

	CodeMode   bool   `json:"codeMode,omitempty"`
	Escalate   string `json:"escalate,omitempty"` // the reason given for leaving the sandbox
	Background bool   `json:"background,omitempty"`

	Status int             `json:"status,omitempty"`
	Item   json.RawMessage `json:"item,omitempty"` // an output item, or a failure's error object
}

// Say streams a message.
func Say(text string) Step { return Step{Kind: "say", Text: text} }

// Think streams a reasoning summary. Codex passes on each part of one only when
// it is whole: first the text, then, as a second part, what follows a Hold.
func Think(text string) Step { return Step{Kind: "think", Text: text} }

// Wait sends nothing until the gate is released.
func Wait(gate string) Step { return Step{Kind: "wait", Gate: gate} }

// Run calls for a shell command and waits for it to finish.
func Run(command string) Step { return Step{Kind: "run", Text: command} }

// Patch calls apply_patch with the lines between "*** Begin Patch" and "*** End Patch".
func Patch(lines ...string) Step { return Step{Kind: "patch", Text: strings.Join(lines, "\n")} }

// AddFile is a Patch that writes one file, whether or not it exists.
func AddFile(path, content string) Step {
	return Patch("*** Add File: "+path, "+"+strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+"))
}

// Item sends any output item of the Responses API, given as JSON. It gains an
// id, and a tool call also a call_id, unless it has its own.
func Item(item string) Step { return Step{Kind: "item", Item: json.RawMessage(item)} }

// Fail answers a request with an HTTP error; after other steps of the same
// response, it sends response.failed. If Codex retries, it gets the following
// steps, or the same failure when there are none.
func Fail(status int, code, message string) Step {
	return Step{Kind: "fail", Status: status, Item: encode(object{"type": code, "code": code, "message": message})}
}

// UsageLimit fails as OpenAI does when the allowance is used up.
func UsageLimit(resetsAt time.Time) Step {
	return Step{Kind: "fail", Status: http.StatusTooManyRequests, Item: encode(object{"type": "usage_limit_reached", "resets_at": resetsAt.Unix()})}
}

// Drop ends the stream before the response is complete. Codex retries as after Fail.
func Drop() Step { return Step{Kind: "drop"} }

// Paced splits Say or Think into deltas of chunk characters, one every interval.
func (s Step) Paced(chunk int, interval time.Duration) Step {
	s.Chunk, s.PaceMs = chunk, float64(interval)/float64(time.Millisecond)
	return s
}

// Hold keeps Say or Think unfinished until the gate is released, then adds rest.
func (s Step) Hold(gate, rest string) Step {
	s.Gate, s.Rest = gate, rest
	return s
}

// InCodeMode makes Run, Patch or Search go through JavaScript in the exec tool.
func (s Step) InCodeMode() Step {
	s.CodeMode = true
	return s
}

// Escalated makes Run ask to leave the sandbox.
func (s Step) Escalated(reason string) Step {
	s.Escalate = reason
	return s
}

// InBackground makes the script go on while Run's command is still running.
func (s Step) InBackground() Step {
	s.Background = true
	return s
}
