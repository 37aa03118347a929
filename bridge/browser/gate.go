package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	"codexbridge/bridge/tools"
)

// A navigationGate decides which documents the tab may request outside Full auto. Chromium pauses each
// request before it connects, whatever caused it: a tool, a link, a redirect, a form or a script.
type navigationGate struct {
	enabled bool // accessed only by the running action

	mu             sync.Mutex
	permittedSites map[string]bool
	inputSite      string             // the site of the last approved input, to which forms may be posted
	interrupt      context.CancelFunc // cancels the running action; nil unless that can ask for approval
	pending        *pausedNavigation  // the request that awaits approval
}

// A pausedNavigation is the payload of the DevTools event Fetch.requestPaused.
type pausedNavigation struct {
	RequestID string
	FrameID   string
	Request   struct{ URL, Method string }
}

func (g *navigationGate) setInputSite(site string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.inputSite = site
}

// isUnapprovedSubmission reports whether navigation posts a form that no approved input on its site accounts for.
func (g *navigationGate) isUnapprovedSubmission(navigation *pausedNavigation) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.isUnapprovedSubmissionLocked(navigation)
}

func (g *navigationGate) isUnapprovedSubmissionLocked(navigation *pausedNavigation) bool {
	return navigation.Request.Method != http.MethodGet && parseSite(navigation.Request.URL) != g.inputSite
}

// beginAction has the next navigation that needs approval held, and interrupt called.
func (g *navigationGate) beginAction(permittedSites map[string]bool, interrupt context.CancelFunc) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.permittedSites = permittedSites
	g.interrupt = interrupt
}

// endAction returns the held navigation, or nil. The caller must resume or abort it.
func (g *navigationGate) endAction() *pausedNavigation {
	g.mu.Lock()
	defer g.mu.Unlock()
	pending := g.pending
	g.pending = nil
	g.interrupt = nil
	return pending
}

// evaluate reports whether navigation is permitted and, if not, whether the gate now holds it.
func (g *navigationGate) evaluate(navigation *pausedNavigation) (permitted, held bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.permittedSites[parseSite(navigation.Request.URL)] && !g.isUnapprovedSubmissionLocked(navigation) {
		return true, false
	}
	if g.interrupt == nil || g.pending != nil {
		return false, false
	}
	g.pending = navigation
	g.interrupt()
	return false, true
}

// filterNavigation handles Fetch.requestPaused. It runs on the pipe's reader, so it never waits for the user.
func (s *session) filterNavigation(params json.RawMessage) {
	navigation := new(pausedNavigation)
	if err := json.Unmarshal(params, navigation); err != nil {
		s.end(ended("a navigation request could not be decoded: %v", err))
		return
	}
	var mainFrameID string
	s.page.with(func() { mainFrameID = s.page.frame })
	if navigation.FrameID != mainFrameID { // an embedded frame is a resource of its page
		s.resumeNavigation(navigation)
		return
	}
	permitted, held := s.gate.evaluate(navigation)
	if permitted {
		s.resumeNavigation(navigation)
	} else if !held {
		s.page.note("Blocked a %s request by the page that needs the user's approval. To see it, navigate to %.2000s", navigation.Request.Method, navigation.Request.URL)
		s.abortNavigation(navigation)
	}
}

func (s *session) resumeNavigation(navigation *pausedNavigation) {
	s.send("Fetch.continueRequest", object{"requestId": navigation.RequestID}, nil)
}

// abortNavigation leaves the current document in place.
func (s *session) abortNavigation(navigation *pausedNavigation) {
	s.send("Fetch.failRequest", object{"requestId": navigation.RequestID, "errorReason": "Aborted"}, nil)
}

func (s *session) enableGate(ctx context.Context) error {
	if s.gate.enabled {
		return nil
	}
	patterns := []object{{"resourceType": "Document", "requestStage": "Request"}}
	if err := s.call(ctx, "Fetch.enable", object{"patterns": patterns}, nil); err != nil {
		return fmt.Errorf("intercept navigations: %w", err)
	}
	s.gate.enabled = true
	return nil
}

// performGated is perform for an action that may navigate. A navigation that needs approval interrupts the
// action, so that the wait for the user is outside timeout. Once it is approved, the result is the page that it loads.
func (s *Service) performGated(ctx context.Context, v *visit, call *tools.Call, timeout time.Duration, action func(context.Context, *session) (tools.Result, error)) (tools.Result, error) {
	if call.FullAuto || v.session == nil {
		return s.perform(ctx, v, timeout, action)
	}
	if err := v.session.act(ctx, timeout, v.session.enableGate); err != nil {
		return tools.Result{}, err
	}
	var approved *pausedNavigation
	for {
		permittedSites, err := loadPermittedSites(call)
		if err != nil {
			if approved != nil {
				v.session.abortNavigation(approved)
			}
			return tools.Result{}, err
		}
		actionCtx, interrupt := context.WithCancel(ctx)
		v.session.gate.beginAction(permittedSites, interrupt)
		if approved != nil {
			v.session.resumeNavigation(approved)
		}
		result, err := s.perform(actionCtx, v, timeout, action)
		pending := v.session.gate.endAction()
		interrupt()
		if pending == nil {
			return result, err
		}

		call.Summary = ""
		if err := authorizeNavigation(ctx, v.session, call, pending); err != nil {
			v.session.abortNavigation(pending)
			return tools.Result{}, fmt.Errorf("the page went on to %.300s, which was not loaded: %w", pending.Request.URL, err)
		}
		approved = pending
		action = func(ctx context.Context, session *session) (tools.Result, error) {
			page, err := session.react(ctx, nil)
			return told(call, "Opened")(siteOf(page.Address), page, err)
		}
	}
}
