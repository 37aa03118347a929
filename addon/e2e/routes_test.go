package e2e

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/labstack/echo/v5"
	"github.com/tidwall/gjson"

	"codexbridge/addon/cmd/demo/house"
	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/api"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/workspace"
)

// Whatever is not listed here must refuse a caller who has not paired, and a body of more than 4 MiB.
var (
	openRoutes = []string{
		"GET /*", "HEAD /*", "GET /healthz", "GET /api/identity", "POST /api/pair", "GET /api/mcp/callback",
		"POST /api/challenge", "POST /api/proof", "POST /api/codes", "POST /api/redeem",
	}
	uploadRoutes = map[string]int{"POST /api/images": transcript.MaxImage, "POST /api/workspaces/:workspace/files": workspace.MaxUpload}
)

// A walk tries one route of the router.
type walk struct {
	*testing.T
	echo.RouteInfo
	caller    *rig.Client
	described gjson.Result      // the route in docs/openapi.json
	schemas   gjson.Result      // the types there
	real      map[string]string // something that exists, by the word before a parameter
}

func TestEveryRouteIsGuardedAndBounded(t *testing.T) {
	core := httptest.NewServer(house.New(0))
	t.Cleanup(core.Close)
	b := prepared(t, "--enable-mcp", "--enable-home-tools", "--home-url", core.URL)
	b.Env = append(b.Env, "CODEX_BRIDGE_HOME_TOKEN="+house.Token)
	b.Start().SignIn()
	chat, stranger := b.NewChat(nil), rig.NewClient(t, b.URL)
	real := map[string]string{
		"chats": chat.ID, "drafts": chat.ID, "terminals": chat.OpenTerminal().ID, "workspaces": workspace.Token(workspace.Default), "sessions": "current",
		"tasks": gjson.Get(b.Post("api/tasks", rig.Body{"title": "Check", "instructions": "Check"}).Text, "id").Str,
	}
	description := gjson.Parse(readFile(t, "../../docs/openapi.json"))
	paths := description.Get("paths").Map()

	public := new(api.Server).Public().(*echo.Echo).Router().Routes()
	for _, route := range new(api.Server).Private().(*echo.Echo).Router().Routes() {
		if !slices.ContainsFunc(public, func(r echo.RouteInfo) bool { return r.Method == route.Method && r.Path == route.Path }) {
			equal(t, "the socket's own "+route.Path+" over the network", b.Do(route.Method, route.Path[1:], nil).Refused(http.StatusNotFound).Code, "no_route")
		}
	}
	var open []string
	for _, route := range public {
		if route.Method == echo.RouteNotFound {
			continue
		}
		name := route.Method + " " + route.Path
		described := paths[parameter.ReplaceAllString(route.Path, "$1/{$2}")].Get(strings.ToLower(route.Method))
		w := walk{t, route, b.Client, described, description.Get("components.schemas"), real}
		if stranger.Do(w.Method, w.path(""), nil).StatusCode != http.StatusUnauthorized {
			open, w.caller = append(open, name), stranger
		}
		if route.Path == "/*" { // the panel's files, which take no input
			continue
		} else if !described.Exists() {
			t.Fatalf("%s is not in docs/openapi.json", name)
		}
		limit := 4 << 20
		if w.caller == stranger {
			limit = 4 << 10
		} else if uploadRoutes[name] > 0 {
			limit = uploadRoutes[name]
		}
		w.boundsItsAddress()
		w.boundsItsBody(limit)
		if strings.HasPrefix(described.Get("summary").Str, "A WebSocket") {
			w.boundsItsMessages()
		}
	}
	equal(t, "the routes that need no pairing", slices.Sorted(slices.Values(open)), slices.Sorted(slices.Values(openRoutes)))
	lacks(t, "the log", b.Server.Stderr.String(), "panic", "a request failed")
	b.NewChat(nil).Ask("Are you still there?")
}

var parameter = regexp.MustCompile(`(\w+)/:(\w+)`)

// path gives the parameter that is named odd a long value, and the others real ones.
func (w walk) path(odd string) string {
	return parameter.ReplaceAllStringFunc(w.Path[1:], func(part string) string {
		word, name, _ := strings.Cut(part, "/:")
		if name == odd {
			return word + "/" + longValue
		} else if w.real[word] == "" {
			return word + "/1"
		}
		return word + "/" + w.real[word]
	})
}

// longValue fits into an address, and is base64url too.
var longValue = strings.Repeat("eHh4", 3000)

// copes expects neither a fault nor a refusal that repeats all that it was sent.
func (w walk) copes(what, path string, body any) rig.Reply {
	w.Helper()
	reply := w.caller.Do(w.Method, path, body)
	if reply.StatusCode == http.StatusInternalServerError || reply.StatusCode >= 400 && len(reply.Text) > 2500 {
		w.Errorf("with %s, %s (%d bytes)", what, reply, len(reply.Text))
	}
	return reply
}

func (w walk) boundsItsAddress() {
	w.caller.Do(w.Method, w.path("")+"?"+longValue+longValue, nil).Refused(http.StatusRequestEntityTooLarge)
	for _, p := range w.described.Get("parameters").Array() {
		name := p.Get("name").Str
		if p.Get("in").Str == "query" {
			w.copes("a long "+name, w.path("")+"?"+name+"="+longValue, "{}")
		} else if w.Path != "/api/terminals/:id/socket" && w.copes("a long "+name, w.path(name), "{}").StatusCode < 400 {
			w.Errorf("%s %s took a %s that names nothing", w.Method, w.Path, name)
		}
	}
}

func (w walk) boundsItsBody(limit int) {
	w.tooLarge(fmt.Sprint("Content-Length: ", limit+1), 0) // which must not be waited for
	schema := w.described.Get("requestBody.content.application/json.schema")
	if schema.Exists() || w.Path == "/api/images" {
		w.tooLarge(fmt.Sprintf("Transfer-Encoding: chunked\r\n\r\n%x", limit+1), limit+1)
	}
	if !schema.Exists() {
		return
	}
	deep := `{"a":` + strings.Repeat("[", 101) + strings.Repeat("]", 101) + "}"
	contains(w.T, w.Path+"'s refusal", w.caller.Do(w.Method, w.path(""), deep).Refused(http.StatusBadRequest).Message, "nested")
	long := `"` + strings.Repeat(longValue, 3) + `"` // more than a key of the store can hold
	for _, body := range append(w.bodies(schema), `{LONG:1}`) {
		w.copes(body, w.path(""), strings.ReplaceAll(body, "LONG", long))
	}
}

// bodies returns a value of the schema for each text and number in it, with that one long or large.
func (w walk) bodies(schema gjson.Result) (all []string) {
	if ref := schema.Get("$ref").Str; ref != "" {
		schema = w.schemas.Get(strings.TrimPrefix(ref, "#/components/schemas/"))
	}
	for name, property := range schema.Get("properties").Map() {
		for _, value := range w.bodies(property) {
			all = append(all, fmt.Sprintf("{%q:%s}", name, value))
		}
	}
	switch kind := schema.Get("type").Raw; {
	case strings.Contains(kind, "string"):
		return []string{"LONG"}
	case strings.Contains(kind, "integer"):
		return []string{"9223372036854775807", "-9223372036854775808"}
	case strings.Contains(kind, "array"):
		for _, value := range w.bodies(schema.Get("items")) {
			all = append(all, "["+value+"]")
		}
	case schema.Get("additionalProperties").Exists():
		return []string{"{LONG:LONG}"}
	}
	return all
}

// tooLarge sends a request that never ends: its head, closing with framing, and size bytes more.
func (w walk) tooLarge(framing string, size int) {
	host := strings.TrimPrefix(w.caller.URL, "http://")
	conn, err := net.Dial("tcp", host)
	rig.Check(w, err)
	defer conn.Close()
	conn.SetDeadline(time.Now().Add(rig.Patience))
	fmt.Fprintf(conn, "%s /%s?path=YQ HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n", w.Method, w.path(""), host)
	w.caller.Header.Write(conn)
	fmt.Fprintf(conn, "%s\r\n\r\n", framing)
	conn.Write(make([]byte, size))
	reply, err := http.ReadResponse(bufio.NewReader(conn), nil)
	rig.Check(w, err)
	if text, _ := io.ReadAll(reply.Body); reply.StatusCode != http.StatusRequestEntityTooLarge {
		w.Errorf("%s %s, with %.30q, answered %d %s", w.Method, w.Path, framing, reply.StatusCode, text)
	}
}

func (w walk) boundsItsMessages() {
	ctx, cancel := context.WithTimeout(w.Context(), rig.Patience)
	defer cancel()
	conn, _, err := websocket.Dial(ctx, w.caller.URL+"/"+w.path(""), &websocket.DialOptions{HTTPHeader: w.caller.Header})
	rig.Check(w, err)
	defer conn.CloseNow()
	conn.SetReadLimit(-1)
	for err = conn.Write(ctx, websocket.MessageBinary, make([]byte, 33<<10)); err == nil; {
		_, _, err = conn.Read(ctx)
	}
	if websocket.CloseStatus(err) != websocket.StatusMessageTooBig {
		w.Errorf("after a large message, %s ended with %v", w.Path, err)
	}
}
