package hass

import (
	"context"
	"net"
	"net/http"
	"strings"
)

// coreProxyPrefix begins the paths that the Supervisor forwards to Core.
const coreProxyPrefix = "/core"

// A socketTransport sends the requests for the Supervisor, and for its proxy of
// Core, over the unix sockets that an add-on is offered. It chooses for each
// request, because Core creates its socket only once it runs.
type socketTransport struct {
	coreSocket       unixSocket
	supervisorSocket unixSocket
	hasToken         bool // TCP needs the token, and a socket identifies the add-on without it
}

// RoundTrip prefers Core's socket, then the Supervisor's, then TCP.
func (t socketTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	if strings.HasPrefix(request.URL.Path, coreProxyPrefix+"/") && t.coreSocket.isListening(ctx) {
		return t.coreSocket.RoundTrip(removeProxyPrefix(request))
	}
	if !t.hasToken || t.supervisorSocket.isListening(ctx) {
		return t.supervisorSocket.RoundTrip(request)
	}
	return direct.Transport.RoundTrip(request)
}

// removeProxyPrefix returns a copy of a request for the proxy, with the path that Core itself serves.
func removeProxyPrefix(request *http.Request) *http.Request {
	request = request.Clone(request.Context())
	request.URL.Path = strings.TrimPrefix(request.URL.Path, coreProxyPrefix)
	request.URL.RawPath = strings.TrimPrefix(request.URL.RawPath, coreProxyPrefix)
	if request.URL.Path == "/websocket" {
		request.URL.Path = "/api/websocket"
	}
	return request
}

// A unixSocket is the path of an HTTP server's socket, or empty if none is offered.
type unixSocket string

func (path unixSocket) dialContext(ctx context.Context, _, _ string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", string(path))
}

// isListening connects, since the file can outlast its server.
func (path unixSocket) isListening(ctx context.Context) bool {
	if path == "" {
		return false
	}
	conn, err := path.dialContext(ctx, "", "")
	if err != nil {
		return false
	}
	conn.Close()
	return true
}

// RoundTrip sends the request without its Authorization header.
func (path unixSocket) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Del("Authorization")
	transport := &http.Transport{DialContext: path.dialContext, DisableKeepAlives: true}
	return transport.RoundTrip(request)
}
