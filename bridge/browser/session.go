package browser

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
)

const (
	// patience is how long a browser that is well takes to answer, at most.
	patience = 4 * time.Second
	// glance is the pause between two looks at a page that is not yet as wanted.
	glance = 100 * time.Millisecond
)

//go:embed page.js
var pageScript string

var (
	errClosed  = errors.New("no page is open; call open first")
	errCrashed = ended("the page crashed")
	errMemory  = ended("the page needed more memory than this machine can spare")
	errHung    = ended("the page stopped responding")
)

// ended says why a session is over.
func ended(format string, args ...any) error {
	return fmt.Errorf("the browser session has ended, because %s; open starts a new one", fmt.Sprintf(format, args...))
}

// A session is one run of Chromium, with one tab. It does one action at a time.
type session struct {
	*pipe
	end       context.CancelCauseFunc
	starting  sync.Mutex // held while work may grow
	work      sync.WaitGroup
	done      chan struct{} // closed once Chromium has gone
	complaint complaint
	proxy     *proxy
	page      page
	gate      navigationGate

	actions    int
	references int // given out so far; none is used twice, so an old one cannot mean a new element
}

func (s *session) close(cause error) {
	s.end(cause)
	<-s.done
}

func (s *session) openTab(ctx context.Context) (err error) {
	var tab struct{ TargetID, SessionID string }
	step := func(method string, params object) {
		if err == nil {
			err = s.call(ctx, method, params, &tab)
		}
	}
	step("Browser.setDownloadBehavior", object{"behavior": "deny", "eventsEnabled": true})
	step("Target.createTarget", object{"url": "about:blank"})
	step("Target.attachToTarget", object{"targetId": tab.TargetID, "flatten": true})
	s.attach(tab.SessionID)
	s.page.with(func() { s.page.frame = tab.TargetID }) // a tab's main frame has the tab's id
	step("Inspector.enable", nil)
	step("Page.enable", nil)
	step("Page.setInterceptFileChooserDialog", object{"enabled": true, "cancel": true})
	return err
}

// act runs one action within its time. If the page is past answering by then, the session ends.
func (s *session) act(ctx context.Context, timeout time.Duration, action func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := action(limited)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		err = s.overdue(ctx, timeout, err)
	}
	if s.life.Err() != nil {
		<-s.done
		return context.Cause(s.life)
	}
	return err
}

func (s *session) overdue(ctx context.Context, timeout time.Duration, err error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if waiting, ok := errors.AsType[*unmet](err); ok {
		err = fmt.Errorf("after %v, %s", timeout, waiting.why)
	} else if s.page.now().loading {
		err = fmt.Errorf("the page did not load within %v, and was stopped; what has arrived can be inspected", timeout)
		s.send("Page.stopLoading", nil, nil) // until then, Chromium holds commands back for the page to come
	} else {
		err = fmt.Errorf("the page took longer than %v over this", timeout)
	}
	if _, silence := s.evaluate(ctx, request{Action: "place"}); errors.Is(silence, context.DeadlineExceeded) {
		s.end(errHung)
	}
	return err
}

// unmet is the time running out on a page that never became as wanted.
type unmet struct{ why string }

func (u *unmet) Error() string { return u.why }
func (u *unmet) Unwrap() error { return context.DeadlineExceeded }

// A request is what page.js is asked. It is the only script that the bridge runs in a page.
type request struct {
	Action     string   `json:"action"`
	Element    string   `json:"element"`
	Text       string   `json:"text"`
	Options    []string `json:"options"`
	Offset     int      `json:"offset"`
	Limit      int      `json:"limit"`
	References int      `json:"references"`
}

// A finding is what page.js answers.
type finding struct {
	Wait, Fail string // why the page is not yet as wanted, or never will be

	Title, Address, Name, Text string
	Status, References, Height int
	More, Done, Followable     bool
	X, Y                       float64
}

// script asks page.js until the page is as wanted.
func (s *session) script(ctx context.Context, r request) (finding, error) {
	var waiting error
	for {
		found, err := s.evaluate(ctx, r)
		refusal, refused := errors.AsType[*refusal](err)
		switch {
		case refused && (strings.Contains(refusal.Message, "context") || strings.Contains(refusal.Message, "navigated")):
			// The document was replaced meanwhile.
		case waiting != nil && errors.Is(err, context.DeadlineExceeded) && !s.page.now().loading:
			return found, waiting
		case err != nil:
			return found, err
		case found.Fail != "":
			return found, errors.New(found.Fail)
		case found.Wait == "":
			return found, nil
		default:
			waiting = &unmet{found.Wait}
		}
		if err := s.pause(ctx, glance, nil); err != nil {
			return found, cmp.Or(waiting, err)
		}
	}
}

// evaluate runs page.js in a world of its own, which the page's scripts can neither see nor change.
func (s *session) evaluate(ctx context.Context, r request) (finding, error) {
	var world struct{ ExecutionContextID int }
	if err := s.call(ctx, "Page.createIsolatedWorld", object{"frameId": s.page.frame, "worldName": "bridge"}, &world); err != nil {
		return finding{}, err
	}
	var reply struct {
		Result           struct{ Value finding }
		ExceptionDetails *struct{ Exception struct{ Description string } }
	}
	r.References = s.references
	err := s.call(ctx, "Runtime.callFunctionOn", object{
		"functionDeclaration": pageScript, "executionContextId": world.ExecutionContextID, "arguments": []object{{"value": r}}, "returnByValue": true,
	}, &reply)
	if reply.ExceptionDetails != nil {
		first, _, _ := strings.Cut(reply.ExceptionDetails.Exception.Description, "\n")
		err = fmt.Errorf("the page could not be read: %.300s", first)
	}
	s.references = max(s.references, reply.Result.Value.References)
	return reply.Result.Value, err
}

func (s *session) pause(ctx context.Context, d time.Duration, sooner <-chan struct{}) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-s.life.Done():
		return context.Cause(s.life)
	case <-sooner:
	case <-time.After(d):
	}
	return nil
}
