// Package house plays a small Home Assistant, for the demo, the panel's tests
// and the benchmark. It answers what the home tools ask, with made-up figures;
// it validates little and runs no automation. The real Core is in addon/e2e/homeassistant.
package house

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
	_ "time/tzdata"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/tidwall/gjson"
)

// Token is the access token that a house takes.
const Token = "the-demo-home-token"

const zoneName = "Europe/Amsterdam"

var zone, _ = time.LoadLocation(zoneName)

type object = map[string]any

type entity struct {
	id, name, area, state string
	attributes            object
	unique                string
	changed               time.Time
}

// House is an http.Handler with Core's WebSocket and REST API.
type House struct {
	http.ServeMux
	Fired func(eventType string, data gjson.Result) // if set before serving, hears the events that clients fire

	mu       sync.Mutex
	entities map[string]*entity
	configs  map[string]json.RawMessage // by kind.id
	hearers  map[subscription]string    // the event type of each
}

type subscription struct {
	conn *websocket.Conn
	id   int64
}

// New furnishes a house, and fills it up with sensors until it has size entities.
func New(size int) *House {
	h := &House{entities: map[string]*entity{}, configs: map[string]json.RawMessage{}, hearers: map[subscription]string{}}
	h.furnish(size)
	h.HandleFunc("GET /api/websocket", h.serveSocket)
	h.HandleFunc("/api/config/{kind}/config/{id}", h.serveConfig)
	h.HandleFunc("/api/states/{id}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") }) // the bridge's own sensors
	return h
}

func (h *House) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer conn.CloseNow()
	defer h.forget(conn)
	conn.SetReadLimit(4 << 20)
	for reply := (object{"type": "auth_required"}); wsjson.Write(r.Context(), conn, reply) == nil; {
		_, message, err := conn.Read(r.Context())
		in := gjson.ParseBytes(message)
		if err != nil || reply["type"] == "auth_required" && in.Get("access_token").Str != Token {
			return
		} else if reply["type"] == "auth_required" {
			reply = object{"type": "auth_ok"}
			continue
		}
		if h.Fired != nil && in.Get("type").Str == "fire_event" {
			h.Fired(in.Get("event_type").Str, in.Get("event_data"))
		}
		h.mu.Lock()
		h.noteSubscription(conn, in)
		result, known := h.answer(in)
		h.mu.Unlock()
		if reply = (object{"id": in.Get("id").Int(), "type": "result", "success": known, "result": result}); !known {
			reply["error"] = object{"code": "unknown_command", "message": "The demo home cannot do that."}
		}
	}
}

func (h *House) serveConfig(w http.ResponseWriter, r *http.Request) {
	kind, id := r.PathValue("kind"), r.PathValue("id")
	body, _ := io.ReadAll(io.LimitReader(r.Body, 1<<20))
	h.mu.Lock()
	defer h.mu.Unlock()
	switch config, found := h.configs[kind+"."+id]; {
	case r.Header.Get("Authorization") != "Bearer "+Token:
		w.WriteHeader(http.StatusUnauthorized)
	case r.Method == http.MethodPost:
		h.load(kind, id, string(body))
	case !found:
		http.NotFound(w, r)
	case r.Method == http.MethodDelete:
		delete(h.configs, kind+"."+id)
		maps.DeleteFunc(h.entities, func(_ string, e *entity) bool { return e.domain() == kind && e.unique == id })
	default:
		w.Write(config)
	}
}

func (h *House) load(kind, id, config string) {
	h.configs[kind+"."+id] = []byte(config)
	e := &entity{id: kind + "." + id, name: gjson.Get(config, "[alias,name].0").Str, state: "on", unique: id, changed: time.Now()}
	h.entities[e.id] = e
}

func (e *entity) domain() string {
	domain, _, _ := strings.Cut(e.id, ".")
	return domain
}

func (h *House) each(describe func(*entity) any) (all []any) {
	for _, id := range slices.Sorted(maps.Keys(h.entities)) {
		all = append(all, describe(h.entities[id]))
	}
	return all
}
