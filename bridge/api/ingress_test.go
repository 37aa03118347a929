package api

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"codexbridge/bridge/access"
	"codexbridge/bridge/hass"
	"codexbridge/bridge/store"
)

// asAddon has all that the routes need to turn a caller away.
func asAddon(t *testing.T) *Server {
	db, err := store.Open(filepath.Join(t.TempDir(), "bridge.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	gate, err := access.Open(db)
	if err != nil {
		t.Fatal(err)
	}
	return &Server{Gate: gate, Ingress: access.NewIngress(gate, new(hass.Core), io.Discard), Panel: http.RedirectHandler("/panel", http.StatusFound)}
}

func requestFrom(s *Server, peer, line string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(line, " ")
	request := httptest.NewRequest(method, path, strings.NewReader("{}"))
	request.RemoteAddr = peer
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "X-Forwarded-For": {"172.30.32.2"}, "X-Real-Ip": {"172.30.32.2"}, "X-Remote-User-Id": {"owner"},
	}
	reply := httptest.NewRecorder()
	s.Public().ServeHTTP(reply, request)
	return reply
}

func TestTheAddonHearsOnlyIngress(t *testing.T) {
	s := asAddon(t)
	lines := []string{"GET /", "GET /assets/main.js", "GET /api/nothing"}
	for _, r := range s.routes() {
		if r.path != "/api/proof" { // which would wait for its event
			lines = append(lines, r.method+" "+r.path)
		}
	}
	for _, line := range lines {
		for peer, heard := range map[string]bool{
			"172.30.32.2:1": true, "[::ffff:172.30.32.2]:1": true,
			"127.0.0.1:1": line == "GET /healthz", "[::1]:1": line == "GET /healthz",
			"172.30.32.1:1": false, "172.30.33.2:1": false, "172.30.32.20:1": false, "": false,
		} {
			if reply := requestFrom(s, peer, line); strings.Contains(reply.Body.String(), "not_ingress") == heard {
				t.Errorf("%s from %q answered %d %s", line, peer, reply.Code, reply.Body)
			}
		}
	}
}

func TestEachPlaceHasItsOwnWayIn(t *testing.T) {
	addon := asAddon(t)
	for _, c := range []struct {
		server     *Server
		line, want string
	}{
		{addon, "GET /api/status", "unpaired"},
		{addon, "POST /api/pair", "no_links"},
		{addon, "POST /api/challenge", "core_unavailable"},
		{addon, "POST /api/redeem", "bad_code"},
		{new(Server), "POST /api/challenge", "no_ingress"},
		{new(Server), "POST /api/proof", "no_ingress"},
		{new(Server), "POST /api/codes", "no_ingress"},
		{new(Server), "POST /api/redeem", "no_ingress"},
	} {
		if reply := requestFrom(c.server, "172.30.32.2:1", c.line); !strings.Contains(reply.Body.String(), `"`+c.want+`"`) || reply.Header().Get("Set-Cookie") != "" {
			t.Errorf("%s answered %d %s, want %s and no cookie", c.line, reply.Code, reply.Body, c.want)
		}
	}
}
