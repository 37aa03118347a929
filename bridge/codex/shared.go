package codex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/sourcegraph/jsonrpc2"

	"codexbridge/bridge/sandbox"
)

const (
	dialLimit = 10 * time.Second
	// lastRedial caps the wait for a server that is away. Wake cuts it short.
	lastRedial = time.Minute
	// MaxShared is the most that one message to a shared server may hold: it hangs up on 16 MiB.
	MaxShared = 15 << 20
)

// A Guest follows a server that other clients use too.
type Guest interface {
	// Joined comes before anything of the session is heard, and Follow runs until the session ends.
	Joined(*Session) Follower
}

// A Follower is a guest's view of one session.
type Follower interface {
	Follow(context.Context)
	// Heard gets the events and requests of all threads, in order. It must not block.
	Heard(*News)
}

// Attach takes the place of Run. It keeps a connection to the server at
// address, which is ws://HOST:PORT or unix://PATH, and never starts or stops it.
func (h *Host) Attach(ctx context.Context, address string, observer Observer, guest Guest) {
	h.update(func() { h.health.Message = "Connecting to " + address + "." })
	for pause := firstRetry; ctx.Err() == nil; pause = min(2*pause, lastRedial) {
		began := time.Now()
		err := h.visit(ctx, address, observer, guest)
		if time.Since(began) > dialLimit {
			pause = firstRetry
		}
		away := Health{Reason: CodexUnavailable, Codex: Asleep, AppArmor: Absent, Checks: []sandbox.Check{}}
		away.Message = fmt.Sprintf("The app-server at %s %v. The bridge keeps trying; start it with `codex app-server --listen %[1]s`.", address, err)
		if h.Health().Message != away.Message && ctx.Err() == nil {
			slog.Warn("not attached", "cause", away.Message)
		}
		h.update(func() { h.health, h.session = away, nil })
		wait(ctx, firstRetry, nil)
		wait(ctx, pause-firstRetry, h.wanted)
	}
}

// visit returns what became of one connection, as the rest of a sentence.
func (h *Host) visit(ctx context.Context, address string, observer Observer, guest Guest) error {
	limited, cancel := context.WithTimeout(ctx, dialLimit)
	defer cancel()
	socket, err := dial(limited, address)
	if err != nil {
		return err
	}
	defer socket.CloseNow()
	s := &Session{host: h, observer: observer, calls: make(chan struct{}, maxCalls), applied: map[string]Terms{}}
	follower := guest.Joined(s)
	if err := s.greet(limited, &sharedWire{s, socket, follower}, unheardShared); err != nil {
		return fmt.Errorf("does not answer as Codex does (%w)", err)
	}
	h.update(func() {
		h.session, h.health = s, Health{Ready: true, Codex: Running, AppArmor: Absent, Checks: []sandbox.Check{}}
		h.version = s.version
		h.health.Message = "Attached to " + address + ", whose own sandbox and sign-in apply."
	})
	observer.Started(s)
	follower.Follow(ctx)
	return errors.New("has closed the connection")
}

var unheardShared = []string{"turn/diff/updated", "thread/readState/changed", "item/fileChange/patchUpdated"}

func dial(ctx context.Context, address string) (*websocket.Conn, error) {
	transport := &http.Transport{DisableKeepAlives: true} // and no proxy
	if path, unix := strings.CutPrefix(address, "unix://"); unix {
		address = "ws://localhost/"
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			target, err := filepath.EvalSymlinks(path) // Codex makes it a link, as it may be too long for a socket
			if err != nil {
				return nil, err
			}
			return new(net.Dialer).DialContext(ctx, "unix", target)
		}
	}
	socket, reply, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPClient: &http.Client{
		Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}})
	switch {
	case err == nil:
		socket.SetReadLimit(-1)
		return socket, nil
	case reply != nil:
		return nil, fmt.Errorf("refused the connection, with HTTP status %d", reply.StatusCode)
	}
	return nil, errors.New("does not answer")
}

// Shared reports whether the server is someone else's.
func (s *Session) Shared() bool { return s.process == nil }

// sharedWire never answers a request by itself. The first answer settles it
// for all clients, so even "not supported" would take it from one that does support it.
type sharedWire struct {
	*Session
	socket   *websocket.Conn
	follower Follower
}

func (w *sharedWire) WriteObject(message any) error {
	text, err := json.Marshal(message)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	if w.socket.Write(ctx, websocket.MessageText, text) != nil {
		return ErrGone
	}
	return nil
}

// ReadObject returns the next response, and delivers all else itself.
func (w *sharedWire) ReadObject(response any) error {
	for {
		_, text, err := w.socket.Read(context.Background())
		if err != nil {
			return err
		}
		var message struct {
			ID     json.RawMessage
			Method string
			Params News
		}
		news := &message.Params
		if readDelta(text, &news.Event) {
			w.follower.Heard(news)
			continue
		}
		if decode(text, &message) != nil {
			continue
		}
		if news.Method, news.Request = message.Method, string(message.ID); news.Turn != nil {
			news.TurnID = news.Turn.ID
		}
		switch {
		case news.Method == "" && json.Unmarshal(text, response) == nil:
			return nil
		case news.ThreadID == "":
			w.observer.Notified(w.Session, &news.Event)
		default:
			news.wire = w
			w.follower.Heard(news)
		}
	}
}

func (w *sharedWire) Handle(context.Context, *jsonrpc2.Conn, *jsonrpc2.Request) {}

func (w *sharedWire) Close() error { return w.socket.CloseNow() }
