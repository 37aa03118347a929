package browser

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"codexbridge/bridge/feed"
)

// What a session's pages may send unasked. An event counts for at least its envelope.
const (
	maxDialogs    = 100
	maxEventBytes = 32 << 20
	envelope      = 512
	maxNotes      = 10
)

// A page is what events have told of the one tab.
type page struct {
	changed         feed.Signal // raised when progress has changed
	dialogs, events int         // only the pipe's reader counts

	mu       sync.Mutex
	frame    string
	progress progress
	confirm  bool     // the action under way says yes to a dialog
	notes    []string // for the next result
}

// progress is how far the tab's own document has come.
type progress struct {
	documents   int
	loading     bool
	parsed      time.Time // zero until the document can be read
	unreachable string    // the address in whose place Chromium shows its error page
}

func (p *page) with(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

func (p *page) now() (now progress) {
	p.with(func() { now = p.progress })
	return now
}

func (p *page) note(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	p.with(func() {
		if len(p.notes) < maxNotes && !slices.Contains(p.notes, note) {
			p.notes = append(p.notes, note)
		}
	})
}

func (p *page) takeNotes() (notes []string) {
	p.with(func() { notes, p.notes = p.notes, nil })
	return notes
}

// An event holds the fields of all that the session listens to.
type event struct {
	FrameID, Type, Message, URL string
	Frame                       struct{ ID, UnreachableURL string }
}

func (s *session) hear(m message) {
	p := &s.page
	if p.events += envelope + len(m.Params); p.events > maxEventBytes || p.dialogs > maxDialogs || m.oversized {
		s.end(ended("the page flooded the browser with dialogs or events"))
		return
	}
	var e event
	json.Unmarshal(m.Params, &e) // another event's field of the same name may not fit
	switch m.Method {
	case "Inspector.targetCrashed":
		s.end(errCrashed)
	case "Target.detachedFromTarget":
		s.end(ended("the page closed its window"))
	case "Page.javascriptDialogOpening":
		p.dialogs++
		accept := e.Type == "alert" || e.Type == "beforeunload"
		p.with(func() { accept = accept || e.Type == "confirm" && p.confirm })
		if e.Type != "beforeunload" {
			p.note("The page showed a dialog (%s), which was answered with %s: %.500q", e.Type, map[bool]string{true: "OK", false: "Cancel"}[accept], e.Message)
		}
		s.send("Page.handleJavaScriptDialog", object{"accept": accept}, nil)
	case "Fetch.requestPaused":
		s.filterNavigation(m.Params)
	case "Page.windowOpen":
		p.note("Blocked a pop-up. To see it, navigate to %.2000s", e.URL)
	case "Page.fileChooserOpened":
		p.note("The page asked for a file, and this browser uploads none.")
	case "Browser.downloadWillBegin":
		p.note("Blocked a download of %.500s", e.URL)
	default:
		p.with(func() { p.advance(m.Method, e) })
	}
}

func (p *page) advance(method string, e event) {
	switch now := &p.progress; {
	case method == "Page.frameStartedLoading" && e.FrameID == p.frame:
		now.loading, now.parsed = true, time.Time{}
	case method == "Page.frameNavigated" && e.Frame.ID == p.frame:
		now.documents, now.parsed, now.unreachable = now.documents+1, time.Time{}, e.Frame.UnreachableURL
	case method == "Page.domContentEventFired":
		now.parsed = time.Now()
	case method == "Page.frameStoppedLoading" && e.FrameID == p.frame:
		now.loading = false
	default:
		return
	}
	p.changed.Raise()
}
