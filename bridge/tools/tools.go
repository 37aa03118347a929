// Package tools is the one door between Codex and every tool. It serves MCP
// on loopback, with a token for each chat, and only while that chat has a turn.
//
// The door alone asks for approval, bounds sizes, removes secrets and writes
// calls into the transcript. Codex holds no credential and dials no server.
package tools

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
)

// HomeDataDirectory is the only directory of a workspace to which a tool writes.
const HomeDataDirectory = "home-data"

// A Provider offers tools.
type Provider interface {
	// Servers returns what the turn may call now. It runs for every call, and must do no I/O.
	Servers(*Turn) []Server
}

// A Server is a named set of tools. The model sees mcp__NAME__TOOL.
type Server struct {
	Name         string
	Instructions string
	Tools        []Tool
	Identity     string // if set, what a chat was granted holds only while this stays the same
}

// A Tool is one thing that the model can call. One that is denied is not offered.
type Tool struct {
	Name, Title, Description string
	Schema                   json.RawMessage // of its arguments

	Revision      string   // if set, a chat's grant for the tool holds only while this stays the same
	ApprovalNotes []string // shown with each approval request

	Ask       bool         // a person approves each call
	Always    func() error // if set, the person may allow it for good; this saves that
	Outside   bool         // its arguments leave this machine, so it asks once the chat has read the home
	ReadsHome bool         // its results tell of the home

	// Run ends with ctx, which lasts no longer than the turn. Its error is told to the model.
	Run func(ctx context.Context, call *Call) (Result, error)
}

// Result is what a tool gives back.
type Result struct {
	Text   string
	Failed bool
	Files  [][]byte          // images, for the chat and the model; PDFs, for the chat
	Chart  *transcript.Chart // for the chat
}

// Turn is what the door knows of the turn that a call belongs to.
type Turn struct {
	Chat, ID   string
	Workspace  string // its name
	ReadOnly   bool   // in Observe or Plan
	Plan       bool
	Unattended bool
	FullAuto   bool            // in Full auto, and not in Plan
	Home       bool            // the chat may use the home tools
	Life       context.Context // ends with the turn
	Host       Host

	// ListUserTexts, if set, returns the parts of the chat's messages that the user wrote.
	ListUserTexts func() ([]string, error)
	// BeforeWrite, if set, is called by Call.PrepareWrite.
	BeforeWrite func() error

	// ApprovalWait measures how long the turn's calls have waited for the user.
	ApprovalWait Stopwatch
}

// Host is the chat, as the door uses it.
type Host interface {
	// Ask waits for a person. With nobody attending, it returns ErrUnattended.
	Ask(context.Context, ask.Request) (ask.Answer, error)
	// Show puts an item in the transcript, in place of the last with that key.
	Show(key string, item transcript.Item, files ...[]byte)
	// Trust returns what the chat has learnt and been granted, after an edit, if that is not nil.
	Trust(edit func(*transcript.Trust)) (transcript.Trust, error)
}

var (
	// ErrUnattended fails a call that needs a person when there is none.
	ErrUnattended = problem.New(problem.Forbidden, "not_allowed", "This is not allowed in an unattended run, because it needs a person's approval.")
	// ErrDeclined fails a call that a person has said no to.
	ErrDeclined = problem.New(problem.Forbidden, "declined", "The user declined this.")
)

// Typed completes a tool whose arguments are an In, from which it takes the
// schema. Run sees only arguments that fit it.
func Typed[In any](tool Tool, run func(context.Context, *Call, In) (Result, error)) Tool {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		panic(err) // only a type that cannot be JSON gets here
	}
	rules, err := schema.Resolve(nil)
	if err != nil {
		panic(err)
	}
	tool.Schema, _ = json.Marshal(schema) // once, since every turn begins by comparing them all
	tool.Run = func(ctx context.Context, call *Call) (Result, error) {
		var loose any
		var in In
		err := json.Unmarshal(call.Arguments, &loose)
		if err == nil {
			err = rules.Validate(loose)
		}
		if err == nil {
			err = json.Unmarshal(call.Arguments, &in)
		}
		if err != nil {
			return Result{}, fmt.Errorf("the arguments do not fit the tool's schema: %w", err)
		}
		return run(ctx, call, in)
	}
	return tool
}
