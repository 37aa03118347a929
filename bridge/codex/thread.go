package codex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"codexbridge/bridge/sandbox"
)

var (
	// ErrNoThread means that Codex has no record of the thread.
	ErrNoThread = errors.New("the thread is unknown to Codex")
	// ErrForked means that a fork still rests on the thread's history.
	ErrForked = errors.New("a fork refers to the thread")
)

// Terms are the settings under which a turn runs.
type Terms struct {
	Workspace string
	Profile   string
	Grants    sandbox.Grants
	// AskFirst makes Codex ask before every command and patch. Otherwise it
	// asks only about destructive commands, and refuses escalations itself.
	AskFirst  bool
	Plan      bool
	WebSearch string // live, cached or disabled
	Tools     Tools
	SkillsOff string // from OfferSkills
	Model     string
	Effort    string
	Tier      string
	Program   string // the cyber access program, which lasts one turn
}

// rights are the terms for which a thread is loaded afresh. Codex reads its
// configuration only then; and a script that an earlier turn left waiting would
// go on in the next one, with the rights that it began with.
type rights struct {
	workspace, profile, webSearch, skillsOff string
	askFirst                                 bool
	tools                                    Tools
}

func (t Terms) rights() rights {
	return rights{t.Workspace, t.profile(), t.WebSearch, t.SkillsOff, t.AskFirst, t.Tools}
}

func (t Terms) confinement() table {
	params := table{"cwd": t.Workspace, "permissions": t.profile(), "approvalsReviewer": "user", "approvalPolicy": "untrusted"}
	if !t.AskFirst {
		params["approvalPolicy"] = table{"granular": table{
			"sandbox_approval": false, "rules": false, "mcp_elicitations": true, "request_permissions": false, "skill_approval": false,
		}}
	}
	return params
}

// settings name every choice, since Codex keeps the last turn's for any that is left out.
func (t Terms) settings(thread string) table {
	params := t.confinement()
	params["threadId"], params["serviceTier"] = thread, cmp.Or(t.Tier, "default")
	mode, model := "default", table{"model": t.Model}
	if t.Plan {
		mode = "plan"
	}
	if t.Effort != "" {
		model["reasoning_effort"] = t.Effort
	}
	if t.Model != "" {
		params["collaborationMode"] = table{"mode": mode, "settings": model}
	}
	return params
}

// OpenThread makes the thread ready for a turn and returns its id. An empty
// id starts a new one. A goal that was left active is paused first, since it
// would start a turn the moment its thread was loaded. Call Rest after the turn.
func (s *Session) OpenThread(ctx context.Context, id string, terms Terms) (string, error) {
	if id == "" {
		// If the workspace's entry in config.toml did not apply, the start fails instead of trusting it.
		return s.load(ctx, "thread/start", table{"disableImplicitProjectTrust": true}, terms)
	}
	s.resting.remove(id)
	s.mu.Lock()
	had, loaded := s.loaded[id]
	s.mu.Unlock()
	if loaded && had == terms.rights() {
		return id, nil
	}
	if loaded { // Codex ignores the configuration of a resume while we are subscribed
		if err := s.release(ctx, id); err != nil {
			return "", err
		}
	}
	if err := s.PauseGoal(ctx, id); err != nil {
		return "", err
	}
	return s.load(ctx, "thread/resume", table{"threadId": id, "excludeTurns": true}, terms)
}

// ForkThread returns a new thread with the history up to, and not including,
// the turn before. With no such turn it has all of it.
func (s *Session) ForkThread(ctx context.Context, id, before string, terms Terms) (string, error) {
	return s.fork(ctx, forkParams(id, before), terms)
}

func forkParams(id, before string) table {
	params := table{"threadId": id, "excludeTurns": true}
	if before != "" {
		params["beforeTurnId"] = before
	}
	return params
}

func (s *Session) fork(ctx context.Context, params table, terms Terms) (string, error) {
	id, err := s.load(ctx, "thread/fork", params, terms)
	if err == nil {
		s.Rest(ctx, id)
	}
	return id, err
}

func (s *Session) load(ctx context.Context, method string, params table, terms Terms) (string, error) {
	s.host.define(terms)
	if err := s.host.distrust(terms.Workspace); err != nil {
		return "", err
	}
	maps.Copy(params, terms.confinement())
	params["config"] = table{"web_search": terms.WebSearch, "mcp_servers": terms.Tools.config(), "skills": skillsConfig(terms.SkillsOff)}
	if terms.Grants.Folders != "" {
		params["config"].(table)["shell_environment_policy.set.PATH"] = s.host.options.Sandbox.PathWith(terms.Grants)
	}
	if terms.Model != "" {
		params["model"] = terms.Model
	}
	var reply struct {
		Thread                  struct{ ID string }
		ApprovalPolicy          any
		ActivePermissionProfile struct{ ID string }
	}
	if err := s.callThread(ctx, method, params, &reply); err != nil {
		return "", missing(err)
	}
	// Where a managed file forbids our terms, Codex picks others without saying so.
	if reply.ActivePermissionProfile.ID != terms.profile() || (reply.ApprovalPolicy == "untrusted") != terms.AskFirst {
		return "", fmt.Errorf("%s gave the profile %q and the policy %v, which is not what was asked for", method, reply.ActivePermissionProfile.ID, reply.ApprovalPolicy)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.loaded[reply.Thread.ID] = terms.rights()
	delete(s.applied, reply.Thread.ID)
	return reply.Thread.ID, nil
}

func missing(err error) error {
	// A full disk can leave a record empty, or cut off in its first line. A failure of the system's may pass.
	unreadable := refused(err, "failed to read session metadata") && !refused(err, "(os error ")
	if unreadable || refused(err, "no rollout found") || refused(err, "thread not found") {
		return ErrNoThread
	}
	return err
}

func (s *Session) forget(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.loaded, id)
	delete(s.applied, id)
}

// Unload ends all that a thread is doing and drops it from Codex's memory, which
// only archiving does at once. Codex lets us change nothing about a sub-agent,
// but gives it its parent's terms whenever it has to load it again.
func (s *Session) Unload(ctx context.Context, id string) error {
	s.mu.Lock()
	delete(s.loaded, id)
	delete(s.active, id)
	s.mu.Unlock()
	err := missing(s.call(ctx, "thread/archive", table{"threadId": id}, nil))
	if err != nil && err != ErrNoThread { // it may have gone with its own parent
		return err
	}
	if err := s.call(ctx, "thread/unarchive", table{"threadId": id}, nil); err != nil && !refused(err, "no archived rollout") {
		return err
	}
	return s.removeImages(id) // or they would outlast its chat
}

// Revert makes an open thread forget a turn and all after it. Files stay as they are.
func (s *Session) Revert(ctx context.Context, thread, turn string) error {
	s.swapTerms(thread, Terms{}) // its settings may go back too
	if err := s.call(ctx, "thread/revert", table{"threadId": thread, "beforeTurnId": turn}, nil); !refused(err, "turn not found") {
		return err
	}
	return nil // done before, or never saved
}

// DeleteThread removes all that Codex keeps of a thread.
func (s *Session) DeleteThread(ctx context.Context, id string) error {
	s.resting.remove(id)
	s.forget(id)
	if err := s.call(ctx, "thread/delete", table{"threadId": id}, nil); refused(err, "forked history") {
		return ErrForked
	} else if err != nil && missing(err) != ErrNoThread {
		return err
	}
	return s.removeImages(id)
}

// removeImages deletes Codex's copies of what a thread has generated, which no command can read.
func (s *Session) removeImages(id string) error {
	home, err := os.OpenRoot(s.host.options.Places.CodexHome)
	if err != nil {
		return err
	}
	defer home.Close()
	return home.RemoveAll(filepath.Join("generated_images", id))
}
