package hass_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"codexbridge/bridge/hass"
)

// newEchoHandler answers with name, the request's path and its Authorization header.
func newEchoHandler(name string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"result":"ok","data":{"slug":"%s %s [%s]"}}`, name, r.URL.EscapedPath(), r.Header.Get("Authorization"))
	}
}

// serveUnixSocket returns a function that stops the server and leaves the socket's file behind.
func serveUnixSocket(t *testing.T, path, name string) (stop func() error) {
	t.Helper()
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		t.Fatal(err)
	}
	listener.SetUnlinkOnClose(false)
	go http.Serve(listener, newEchoHandler(name))
	t.Cleanup(func() { listener.Close() })
	return listener.Close
}

// offerSockets sets the add-on's variables, and returns its Supervisor and the paths of both sockets.
func offerSockets(t *testing.T, token string) (supervisor *hass.Supervisor, supervisorPath, corePath string) {
	t.Helper()
	directory, err := os.MkdirTemp("", "sockets") // t.TempDir can exceed the length of a socket's path
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(directory) })
	supervisorPath = filepath.Join(directory, "supervisor.sock")
	corePath = filepath.Join(directory, "core.sock")
	t.Setenv("SUPERVISOR_TOKEN", token)
	t.Setenv("SUPERVISOR_SOCKET", supervisorPath)
	t.Setenv("HOMEASSISTANT_API_SOCKET", corePath)
	tcpServer := httptest.NewServer(newEchoHandler("tcp"))
	t.Cleanup(tcpServer.Close)
	supervisor = hass.TakeSupervisor()
	supervisor.URL = tcpServer.URL
	return supervisor, supervisorPath, corePath
}

func TestRequestsPreferCoreSocketThenSupervisorSocketThenTCP(t *testing.T) {
	supervisor, supervisorPath, corePath := offerSockets(t, "key")
	expectRoute := func(expected string) {
		t.Helper()
		reply, err := supervisor.Core().Fetch(t.Context(), http.MethodGet, "/states/a%2Fb", nil)
		if err != nil || string(reply) != `{"result":"ok","data":{"slug":"`+expected+`"}}` {
			t.Errorf("expected the route %q, got %s, %v", expected, reply, err)
		}
	}
	expectRoute("tcp /core/api/states/a%2Fb [Bearer key]")

	serveUnixSocket(t, supervisorPath, "supervisor")
	expectRoute("supervisor /core/api/states/a%2Fb []")

	stopCore := serveUnixSocket(t, corePath, "core")
	expectRoute("core /api/states/a%2Fb []")
	if route, err := supervisor.Slug(t.Context()); route != "supervisor /addons/self/info []" {
		t.Errorf("the Supervisor's own request took the route %q, %v", route, err)
	}

	stopCore()
	expectRoute("supervisor /core/api/states/a%2Fb []")
}

func TestRequestsWithoutTokenNeverUseTCP(t *testing.T) {
	supervisor, _, _ := offerSockets(t, "")
	if !supervisor.HasAccess() {
		t.Error("a socket alone gives no access")
	}
	if reply, err := supervisor.Core().Fetch(t.Context(), http.MethodGet, "/states", nil); err != hass.ErrDown {
		t.Errorf("expected ErrDown while the socket is missing, got %s, %v", reply, err)
	}
}
