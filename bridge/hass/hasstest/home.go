// Package hasstest stands in for Home Assistant's Supervisor and Core in quick
// tests. It is reached through pipes, not the network, so it also works under
// testing/synctest. The tests in addon/e2e/homeassistant use the real Core.
package hasstest

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"codexbridge/bridge/hass"
)

// Token is the only token that the home accepts.
const Token = "the-supervisor-token"

// Slug is the add-on's, as installed.
const Slug = "local_codex_bridge"

// The users of a new home.
const (
	Owner  = "owner"
	Admin  = "admin"
	Guest  = "guest"  // not an administrator
	System = "system" // the Supervisor's own, an administrator
)

// Home is a Supervisor with a Core behind it.
type Home struct {
	client *http.Client
	routes *http.ServeMux

	mu       sync.Mutex
	down     bool
	sidebar  bool
	requests int
	users    map[string]hass.User
	commands map[string]Command
	sockets  map[*socket]bool
}

// New starts a home, which stops with the test.
func New(t testing.TB) *Home {
	admins := []string{hass.AdminGroup}
	h := &Home{sockets: map[*socket]bool{}, commands: map[string]Command{}, users: map[string]hass.User{
		Owner:  {ID: Owner, Active: true, Owner: true},
		Admin:  {ID: Admin, Active: true, Groups: admins},
		Guest:  {ID: Guest, Active: true, Groups: []string{"system-users"}},
		System: {ID: System, Active: true, Groups: admins, SystemGenerated: true},
	}}
	h.Handle("config/auth/list", func(json.RawMessage) (any, *hass.Error) {
		h.mu.Lock()
		defer h.mu.Unlock()
		return slices.Collect(maps.Values(h.users)), nil
	})
	routes := http.NewServeMux()
	h.routes = routes
	routes.HandleFunc("GET /core/websocket", h.serveSocket)
	routes.HandleFunc("POST /addons/self/options", h.setOptions)
	routes.HandleFunc("GET /addons/self/info", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"result":"ok","data":{"slug":%q}}`, Slug)
	})
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if h.count() {
			routes.ServeHTTP(w, r)
		} else {
			http.Error(w, "502: Bad Gateway", http.StatusBadGateway)
		}
	})}
	listener := &pipes{make(chan net.Conn), make(chan struct{})}
	h.client = &http.Client{Transport: &http.Transport{DialContext: listener.dial, DisableKeepAlives: true}}
	go server.Serve(listener)
	t.Cleanup(func() {
		h.Stop()
		server.Close()
	})
	return h
}

// Supervisor returns a client of the home.
func (h *Home) Supervisor() *hass.Supervisor {
	return &hass.Supervisor{URL: "http://supervisor", Token: Token, HTTP: h.client}
}

// Route teaches Core's REST API a route, such as "POST /states/{entity}".
func (h *Home) Route(pattern string, handle http.HandlerFunc) {
	h.routes.Handle(strings.Replace(pattern, " /", " /core/api/", 1), handle)
}

// Stop closes every socket, and answers 502 until Start.
func (h *Home) Stop() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.down = true
	for s := range h.sockets {
		s.conn.CloseNow()
	}
}

// Start undoes Stop.
func (h *Home) Start() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.down = false
}

// Requests counts the HTTP requests and the commands so far.
func (h *Home) Requests() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.requests
}

func (h *Home) count() (up bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.requests++
	return !h.down
}

// SetUser adds or replaces a user. It fires no event.
func (h *Home) SetUser(user hass.User) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.users[user.ID] = user
}

// Sidebar reports whether the add-on's sidebar entry is on.
func (h *Home) Sidebar() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.sidebar
}

// SetSidebar flips the switch as a user would.
func (h *Home) SetSidebar(on bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sidebar = on
}

func (h *Home) setOptions(w http.ResponseWriter, r *http.Request) {
	var options struct {
		Sidebar bool `json:"ingress_panel"`
	}
	if r.Header.Get("Authorization") != "Bearer "+Token {
		http.Error(w, "401: Unauthorized", http.StatusUnauthorized)
	} else if err := json.NewDecoder(r.Body).Decode(&options); err != nil {
		http.Error(w, `{"result":"error","message":"Invalid json"}`, http.StatusBadRequest)
	} else {
		h.SetSidebar(options.Sidebar)
		fmt.Fprint(w, `{"result":"ok","data":{}}`)
	}
}

// pipes is a listener whose connections are in memory.
type pipes struct {
	conns  chan net.Conn
	closed chan struct{}
}

func (p *pipes) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case p.conns <- far:
		return near, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.conns:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) Close() error {
	close(p.closed)
	return nil
}

func (p *pipes) Addr() net.Addr { return &net.UnixAddr{Net: "pipe"} }
