// Package home lets Codex read the home, control it, and edit its automations,
// scripts and scenes, through Core's API alone.
//
// Each call looks at the home afresh, so nothing is cached, and nothing runs
// while no tool does. Every result passes view.conceal, which takes out secrets
// and what the user has hidden, and rounds coordinates. An action is sent with
// the very entities that were checked and shown. A change is on disk before Core
// hears of it, so a crash loses no Undo.
package home

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/hass"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
	"codexbridge/bridge/tools"
	"codexbridge/bridge/workspace"
)

// subject is the name under which open pages hear of changes and rules.
const subject = "home"

const (
	// patience bounds each command to Core.
	patience = time.Minute
	// releaseAfter is how long after the last look at the home its memory goes back to the system.
	releaseAfter = 3 * time.Second
)

// Service offers the home tools. Set its fields, then call Open.
type Service struct {
	DB         *store.DB
	Core       *hass.Core
	Workspaces *workspace.Folders
	Changes    *feed.Changes
	ChatTitle  func(id string) string // empty for a chat that is gone

	// ListChartFiles returns the set of paths in workspace to which stored charts refer.
	ListChartFiles func(workspace string) (map[string]bool, error)

	rules   atomic.Pointer[HomeRules]
	ruling  sync.Mutex // held to change the rules
	writing sync.Mutex // held from a change's conflict check to its outcome
	release *time.Timer
	toolbox func() toolbox
}

// Open reads the rules.
func (s *Service) Open() error {
	s.toolbox = sync.OnceValue(s.newToolbox)
	s.release = time.AfterFunc(releaseAfter, debug.FreeOSMemory)
	s.release.Stop()
	return s.loadRules()
}

// Run settles, whenever Core is back, the changes that a crash or a lost connection cut short.
func (s *Service) Run(ctx context.Context) {
	s.Core.Follow(ctx, func(hass.Config) {
		s.writing.Lock()
		defer s.writing.Unlock()
		s.settleAll(ctx)
	})
}

// tool completes a tool that works on a view of the home. It is the one way out for results.
func tool[In any](s *Service, t tools.Tool, depth depth, run func(*view, context.Context, *tools.Call, In) (tools.Result, error)) tools.Tool {
	t.ReadsHome = true
	return tools.Typed(t, func(ctx context.Context, call *tools.Call, in In) (tools.Result, error) {
		defer s.release.Reset(releaseAfter)
		v, err := s.look(ctx, depth)
		if err != nil {
			return tools.Result{}, plainly(err)
		}
		result, err := run(v, ctx, call, in)
		err = v.explainUnknownEntity(ctx, err)
		// Our own errors repeat only what the model sent; masking that would confirm a guess.
		if _, fromCore := errors.AsType[*hass.Error](err); fromCore {
			err = errors.New(v.conceal(err.Error()))
		}
		result.Text, call.Summary = v.conceal(result.Text), v.conceal(call.Summary)
		return result, plainly(err)
	})
}

// plainly leaves a problem's sentence to stand alone.
func plainly(err error) error {
	if p, ok := errors.AsType[*problem.Problem](err); ok {
		return p
	}
	return err
}

var errSlow = problem.New(problem.Unavailable, "core_slow", "Home Assistant did not answer within a minute. If this was an action, it may still be running.")

// command asks Core. Answers can be megabytes of which little is wanted, so they are not decoded.
func (s *Service) command(ctx context.Context, kind string, args hass.Args) (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var answer json.RawMessage
	err := s.Core.Call(ctx, kind, args, &answer)
	if errors.Is(err, context.DeadlineExceeded) {
		err = errSlow
	}
	return gjson.Parse(unsafe.String(unsafe.SliceData(answer), len(answer))), err // nothing writes to it again
}

// refused reports whether err is Core's refusal with that code.
func refused(err error, code string) bool {
	refusal, ok := errors.AsType[*hass.Error](err)
	return ok && refusal.Code == code
}

func say(format string, args ...any) (tools.Result, error) {
	return tools.Result{Text: fmt.Sprintf(format, args...)}, nil
}
