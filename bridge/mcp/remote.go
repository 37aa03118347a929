package mcp

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"strings"
	"syscall"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"codexbridge/bridge/problem"
)

var errForgotten = failure("forgotten", "The server has forgotten the session that it had just begun.")

// remote gives the SDK only the origin, so that none of its errors can quote the path.
func (l *link) remote(s *session) sdk.Transport {
	return &sdk.StreamableClientTransport{
		Endpoint: l.to.origin(), HTTPClient: &http.Client{Transport: carrier{l, s}}, MaxRetries: 2, MaxEventSize: 2 * maxBytes,
	}
}

// A carrier takes one session's requests to the server, with its credential, and explains each failure.
type carrier struct {
	*link
	session *session
}

func (c carrier) RoundTrip(request *http.Request) (*http.Response, error) {
	switch {
	case request.Method == http.MethodGet && request.Header.Get("Last-Event-ID") == "":
		return c.listen(request), nil
	case request.Method == http.MethodDelete: // the goodbye of a session that has ended
		ctx, cancel := context.WithTimeout(context.Background(), 2*farewell)
		defer cancel()
		return c.send(ctx, request, c.heldToken())
	}
	if err := c.session.meter.request(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(c.session.life)
	stop := context.AfterFunc(request.Context(), cancel)
	response, err := c.authorised(ctx, request)
	if stop(); err == nil {
		if err = c.refusal(request, response); err != nil {
			response.Body.Close()
		}
	}
	if err != nil {
		cancel()
		return nil, err
	}
	// A stream's end may follow its answer. Cutting it short would cost the connection.
	context.AfterFunc(request.Context(), func() { time.AfterFunc(farewell, cancel) })
	response.Body = struct {
		io.Reader
		io.Closer
	}{c.session.meter.reader(response.Body), response.Body}
	return response, nil
}

// listen opens the stream for what a server sends outside any call's reply. It is
// optional, yet the SDK would wait for it and fail with it; so for the SDK it opens at once and never ends.
func (c carrier) listen(request *http.Request) *http.Response {
	reader, writer := io.Pipe()
	context.AfterFunc(c.session.life, func() { writer.Close() })
	c.service.spawn(func() {
		response, err := c.authorised(c.session.life, request)
		if err != nil {
			return
		}
		defer response.Body.Close()
		if response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
			io.Copy(writer, c.session.meter.reader(response.Body))
		}
	})
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/event-stream"}}, Body: reader}
}

// authorised sends a request, and once more if its OAuth token turns out to need a refresh.
func (c carrier) authorised(ctx context.Context, request *http.Request) (*http.Response, error) {
	if c.to.Credential.Kind != OAuth {
		return c.send(ctx, request, c.to.Credential.Token)
	}
	for refused := ""; ; {
		token, err := c.token(refused)
		if err != nil {
			return nil, err
		}
		response, err := c.send(ctx, request, token)
		if err != nil || response.StatusCode != http.StatusUnauthorized || refused != "" || request.Method == http.MethodGet {
			return response, err
		}
		response.Body.Close()
		refused = token
	}
}

func (l *link) send(ctx context.Context, original *http.Request, token string) (response *http.Response, err error) {
	request := original.Clone(ctx)
	request.URL, request.Host = l.to.address(), ""
	if request.GetBody != nil {
		request.Body, _ = request.GetBody() // from memory
	}
	request.Header.Set("User-Agent", "codex-bridge/"+l.service.options.Version)
	for _, header := range l.to.Credential.Headers {
		request.Header.Set(header.Name, header.Value)
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	if response, err = l.client.Transport.RoundTrip(request); err != nil && ctx.Err() == nil {
		err = unreachable(request.URL.Host, err)
	}
	return response, err
}

func unreachable(host string, err error) error {
	if known, ok := errors.AsType[*problem.Problem](err); ok {
		return known
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return failure("untrusted", "The certificate of %s is not trusted: %v.", host, untrusted.Err)
	}
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		return failure("unreachable", "Nothing listens at %s. Check that the server runs, and the URL's port.", host)
	case errors.As(err, new(tls.RecordHeaderError)):
		return failure("unreachable", "%s does not speak HTTPS.", host)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET):
		return errLost
	}
	return failure("unreachable", "%s could not be reached: %s.", host, problem.DescribeCause(err))
}

// refusal returns nil for a response that the SDK should read.
func (c carrier) refusal(request *http.Request, response *http.Response) error {
	status, demand := response.StatusCode, response.Header.Values("WWW-Authenticate")
	// The protocol has 404 for an unknown session; the reference servers answer 400.
	protocol := status == http.StatusBadRequest || status == http.StatusNotFound
	switch kind := c.to.Credential.kind(); {
	case status < 300:
		return nil
	case status < 400:
		return failure("redirected", "The server answered with a redirect, which is never followed. Save its final URL; a slash at the end may matter.")
	case kind == OAuth && status == http.StatusForbidden && strings.Contains(strings.Join(demand, " "), "insufficient_scope"):
		c.locked(func(saved *server) error { saved.demand = demand; return nil })
		return failure(codeSignIn, "The server wants more rights for this. Sign in again under Settings, MCP servers.")
	case kind == OAuth && status == http.StatusUnauthorized:
		return errSignIn
	case kind == NoAuth && status == http.StatusUnauthorized:
		return failure("unauthorised", "The server needs authentication. Choose OAuth, or give it a token or a header.")
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return failure("unauthorised", "The server refused access (HTTP %d). Check its credential.", status)
	case protocol && request.Header.Get("Mcp-Session-Id") != "":
		return errForgotten
	case protocol && request.Header.Get("Mcp-Method") != "" && strings.HasPrefix(response.Header.Get("Content-Type"), "application/json"):
		return nil // since 2026-07-28, the protocol's own errors come this way
	case protocol, status == http.StatusMethodNotAllowed:
		return failure("not_mcp", "No MCP server answers at that URL (HTTP %d). Check its path, and that it speaks streamable HTTP rather than the older SSE.", status)
	}
	return failure("http_error", "The server answered with HTTP %d, %s.", status, http.StatusText(status))
}
