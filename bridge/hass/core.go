// Package hass is the client of Home Assistant: of Core, over its WebSocket
// API, and of the Supervisor.
//
// Either token is an administrator's credential. It goes to its own server
// only, through no proxy, and appears in no error or log.
package hass

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/problem"
)

const (
	firstRetry   = 250 * time.Millisecond
	longestRetry = 5 * time.Second
	// Past longOutage it is no restart: the computer may have left the house.
	longOutage = 5 * time.Minute
	awayRetry  = time.Minute
	// refusedRetry is long because Core counts failed logins, and may ban the address.
	refusedRetry = 5 * time.Minute
)

// ErrDown is the answer to every command while there is no connection to Core.
var ErrDown = problem.New(problem.Unavailable, "core_unavailable", "Home Assistant is not answering. Try again when it has started.")

// direct ignores the proxy variables, and follows no redirect.
var direct = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Core keeps one connection to Home Assistant Core. While that stands and
// nothing is asked, no timer runs and nothing is sent.
type Core struct {
	URL   string // of the WebSocket, such as http://homeassistant.local:8123/api/websocket
	API   string // the base of the REST API
	Token string
	HTTP  *http.Client // optional

	address string // as people open it; empty behind the Supervisor

	mu            sync.Mutex
	reached       bool                  // there has been a link
	outage        error                 // why the last link or attempt failed
	link          *link                 // nil while Core is down
	subscriptions map[*subscription]int // and the id of each on the link
	followers     []feed.Signal         // raised when Connection changes
}

type subscription struct {
	kind   string
	args   Args
	handle func(json.RawMessage)
}

// Args are the fields of a command, other than its id and type.
type Args = map[string]any

// Run connects, and connects again whenever Core restarts, until ctx ends.
func (c *Core) Run(ctx context.Context) {
	for wait, lost := firstRetry, time.Now(); ; wait = min(2*wait, longestRetry) {
		link, err := dial(ctx, c)
		if err == nil {
			err, wait, lost = c.serve(ctx, link), firstRetry, time.Now()
		}
		if ctx.Err() != nil {
			return
		}
		if c.setOutage(err) == Refused {
			wait = refusedRetry
		} else if c.address != "" && time.Since(lost) > longOutage {
			wait = awayRetry
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

// serve returns when the link is lost. It renews the subscriptions before it
// lets a command through, so whoever gets an answer knows that they are in force.
func (c *Core) serve(ctx context.Context, link *link) error {
	lost := make(chan error, 1)
	go func() { lost <- link.read(ctx) }()
	if c.address != "" {
		if err := requireAdministrator(ctx, link); err != nil {
			link.conn.CloseNow()
			<-lost
			return err
		}
	}
	slog.Info("connected to Home Assistant")
	c.mu.Lock()
	for s := range c.subscriptions {
		c.subscriptions[s] = s.start(link)
	}
	c.link, c.outage, c.reached = link, nil, true
	c.announce()
	c.mu.Unlock()

	err := <-lost
	c.mu.Lock()
	defer c.mu.Unlock()
	c.link = nil
	return err
}

// Call sends a command and decodes its answer into result, which may be nil.
// A *json.RawMessage gets it unchecked.
// It never waits for Core to start. After ErrDown or the end of ctx, the
// command may or may not have run.
func (c *Core) Call(ctx context.Context, kind string, args Args, result any) error {
	c.mu.Lock()
	link := c.link
	c.mu.Unlock()
	if link == nil {
		return ErrDown
	}
	answer, err := link.call(ctx, kind, args)
	if raw, ok := result.(*json.RawMessage); ok {
		*raw = answer
	} else if err == nil && result != nil {
		err = json.Unmarshal(answer, result)
	}
	if err != nil {
		return fmt.Errorf("ask Home Assistant for %s: %w", kind, err)
	}
	return nil
}

// Subscribe keeps a subscription in force across restarts of Core, until cancel
// is called. What happens while Core is down is missed. Events reach handle in
// order, on the connection's goroutine, so it must neither block nor use Core.
func (c *Core) Subscribe(kind string, args Args, handle func(event json.RawMessage)) (cancel func()) {
	s := &subscription{kind, args, handle}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.subscriptions == nil {
		c.subscriptions = map[*subscription]int{}
	}
	c.subscriptions[s] = 0
	if c.link != nil {
		c.subscriptions[s] = s.start(c.link)
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if id, active := c.subscriptions[s]; active && c.link != nil {
			c.link.forget(id)
			c.link.send("unsubscribe_events", Args{"subscription": id}, nil)
		}
		delete(c.subscriptions, s)
	}
}

func (s *subscription) start(link *link) (id int) {
	report := func(err error) { slog.Warn("a subscription to Home Assistant failed", "type", s.kind, "cause", err) }
	id, err := link.send(s.kind, s.args, func(m message) {
		if m.Error != nil {
			report(m.Error)
		} else if m.Event != nil {
			s.handle(m.Event)
		}
	})
	if err != nil {
		report(err)
	}
	return id
}
