package codex

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"
)

// The calls in this file are a guest's. None names a sandbox, a policy or a tool, so the server's own apply.

// ErrOpenElsewhere means that another Codex process has the thread loaded.
var ErrOpenElsewhere = errors.New("the thread is open in another Codex process")

// A Subscription is a thread whose events and requests are now heard, as it stood then.
type Subscription struct {
	Thread                              Thread
	Model, ReasoningEffort, ServiceTier string
	CollaborationMode                   struct{ Mode string }
	InitialTurnsPage                    struct{ Data []PastTurn }
}

// Planning reports whether the thread is in Plan mode.
func (s Subscription) Planning() bool { return s.CollaborationMode.Mode == "plan" }

// Running returns the turn under way, with its unfinished items too, or nil.
func (s Subscription) Running() *PastTurn {
	if turns := s.InitialTurnsPage.Data; len(turns) > 0 && turns[0].Running() {
		return &turns[0]
	}
	return nil
}

// Subscribe loads the thread if need be. The server then repeats its open requests.
func (s *Session) Subscribe(ctx context.Context, id string) (sub Subscription, err error) {
	params := table{"threadId": id, "excludeTurns": true, "initialTurnsPage": table{"limit": 1, "itemsView": "full"}}
	if err = s.callThread(ctx, "thread/resume", params, &sub); refused(err, "active writer") {
		err = ErrOpenElsewhere
	}
	return sub, missing(err)
}

// Reopen is Subscribe for someone who has a message for the thread, which takes it out of the archive.
func (s *Session) Reopen(ctx context.Context, id string) (Subscription, error) {
	sub, err := s.Subscribe(ctx, id)
	if refused(err, "archived") {
		if err = s.call(ctx, "thread/unarchive", table{"threadId": id}, nil); err == nil {
			return s.Subscribe(ctx, id)
		}
	}
	return sub, err
}

// Unsubscribe lets the server unload the thread, once its other clients have too.
func (s *Session) Unsubscribe(ctx context.Context, id string) error {
	return s.call(ctx, "thread/unsubscribe", table{"threadId": id}, nil)
}

// NewThread starts a thread in a folder, and subscribes to it.
func (s *Session) NewThread(ctx context.Context, dir string) (sub Subscription, err error) {
	config, err := s.Configuration(ctx, "")
	if err != nil {
		return sub, err
	}
	// An older server ignores disableImplicitProjectTrust, so wouldTrust predicts its decision.
	params := table{"cwd": dir, "disableImplicitProjectTrust": true}
	untrusted := table{"projects": table{dir: table{"trust_level": "untrusted"}}}
	if wouldTrust(gjson.ParseBytes(config), dir) {
		params["config"] = untrusted
	}
	err = s.call(ctx, "thread/start", params, &sub)
	if refused(err, "would implicitly trust") {
		params["config"] = untrusted
		err = s.call(ctx, "thread/start", params, &sub)
	}
	return sub, err
}

// wouldTrust reports whether Codex might enter dir in its config.toml as
// trusted, which it does for a folder that is not listed and may be written to.
func wouldTrust(config gjson.Result, dir string) bool {
	if mode := cmp.Or(config.Get("default_permissions").Str, config.Get("sandbox_mode").Str); mode == "" || mode == "read-only" || mode == ":read-only" {
		return false
	}
	projects := config.Get("projects").Map()
	listed := func(dir string) bool { return projects[dir].Get("trust_level").Str != "" }
	for root := dir; root != filepath.Dir(root); root = filepath.Dir(root) {
		if _, err := os.Lstat(filepath.Join(root, ".git")); err == nil {
			return !listed(dir) && !listed(root)
		}
	}
	return !listed(dir)
}

// Branch returns a new thread with the history before a turn, or with all of it.
func (s *Session) Branch(ctx context.Context, id, before string) (string, error) {
	var sub Subscription
	if err := s.call(ctx, "thread/fork", forkParams(id, before), &sub); err != nil {
		return "", missing(err)
	}
	return sub.Thread.ID, s.Unsubscribe(ctx, sub.Thread.ID)
}

// Prompt starts a turn, or joins one that has just begun, and returns its id.
// Of the terms, only the model's count, and only where they are not the thread's already.
func (s *Session) Prompt(ctx context.Context, on Subscription, in Input, terms Terms) (string, error) {
	params := table{"threadId": on.Thread.ID}
	model, effort := cmp.Or(terms.Model, on.Model), terms.Effort
	if model == on.Model {
		effort = cmp.Or(effort, on.ReasoningEffort)
	}
	if model != on.Model || effort != on.ReasoningEffort || terms.Plan != on.Planning() {
		params["collaborationMode"] = Terms{Model: model, Effort: effort, Plan: terms.Plan}.settings("")["collaborationMode"]
	}
	if terms.Tier != "" {
		params["serviceTierForTurn"] = terms.Tier
	}
	if terms.Program != "" {
		params["cyberAccessProgram"] = terms.Program
	}
	var reply struct{ Turn Turn }
	err := s.call(ctx, "turn/start", in.into(params), &reply)
	return reply.Turn.ID, err
}

// EndCommandsOf kills the commands of these items, and leaves the thread's others running.
func (s *Session) EndCommandsOf(ctx context.Context, thread string, items []string) error {
	running, err := all[struct{ ItemID, ProcessID string }](ctx, s, "thread/backgroundTerminals/list", table{"threadId": thread})
	for _, command := range running {
		if slices.Contains(items, command.ItemID) {
			err = cmp.Or(err, s.call(ctx, "thread/backgroundTerminals/terminate", table{"threadId": thread, "processId": command.ProcessID}, nil))
		}
	}
	return err
}
