package browser

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"

	"codexbridge/bridge/egress"
	"codexbridge/bridge/problem"
)

const (
	maxConnections = 128
	maxFailures    = 256
)

// Avoid bars Home Assistant's own addresses by name, since those may be public ones.
func (s *Service) Avoid(addresses ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.home = nil
	for _, address := range addresses {
		if parsed, err := url.Parse(address); err == nil {
			s.home = append(s.home, hostOf(parsed.Host))
		}
	}
}

func (s *Service) dial(ctx context.Context, network, address string) (net.Conn, error) {
	s.mu.Lock()
	home := slices.Contains(s.home, hostOf(address))
	s.mu.Unlock()
	if home {
		return nil, problem.New(problem.Forbidden, egress.Refused, "%s is Home Assistant.", address)
	}
	return s.options.Dial(ctx, network, address)
}

func hostOf(address string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: address}).Hostname(), "."))
}

// A proxy is a session's way out. Chromium resolves no name itself, so the
// address that dial checks is the one that is connected to.
type proxy struct {
	dial  egress.Dial
	note  func(format string, args ...any)
	end   func(error)
	limit int64
	moved atomic.Int64

	mu       sync.Mutex
	failures map[string]error // by host; Chromium is told only that a connection failed
}

// serve returns when ctx ends, which also closes every connection.
func (p *proxy) serve(ctx context.Context, listener net.Listener) {
	silence := log.New(io.Discard, "", 0) // its lines would tell where the model has been
	transport := &http.Transport{DialContext: p.connect, DisableCompression: true, MaxIdleConns: 16, MaxResponseHeaderBytes: 256 << 10}
	defer transport.CloseIdleConnections()
	plain := &httputil.ReverseProxy{
		Transport: transport, ErrorLog: silence,
		Rewrite:      func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }, // an answer would pass for the site's
	}
	server := &http.Server{
		BaseContext: func(net.Listener) context.Context { return ctx }, ErrorLog: silence, MaxHeaderBytes: 128 << 10, IdleTimeout: time.Minute,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodConnect {
				p.tunnel(w, r)
			} else {
				plain.ServeHTTP(w, r)
			}
		}),
	}
	context.AfterFunc(ctx, func() { server.Close() })
	server.Serve(netutil.LimitListener(listener, maxConnections))
}

func (p *proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	site, err := p.connect(r.Context(), "tcp", r.Host)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer site.Close()
	browser, sent, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer browser.Close()
	defer context.AfterFunc(r.Context(), func() { site.Close() })()
	io.WriteString(browser, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { // ends when the other direction has closed both
		io.Copy(site, sent.Reader)
		site.Close()
	}()
	io.Copy(browser, site)
}

func (p *proxy) connect(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := p.dial(ctx, network, address)
	p.mu.Lock()
	if len(p.failures)%maxFailures == 0 {
		p.failures = map[string]error{}
	}
	p.failures[hostOf(address)] = err
	p.mu.Unlock()
	if refused(err) {
		p.note("Refused to connect to %s.", address)
	}
	if err != nil {
		return nil, err
	}
	return metered{conn, p}, nil
}

func refused(err error) bool {
	cause, ok := errors.AsType[*problem.Problem](err)
	return ok && cause.Code == egress.Refused
}

// failure returns why the last connection to a host failed, if it did.
func (p *proxy) failure(host string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.failures[hostOf(host)]
}

// metered ends the session once too much has passed, in either direction.
type metered struct {
	net.Conn
	proxy *proxy
}

func (m metered) Read(b []byte) (int, error)  { return m.count(m.Conn.Read(b)) }
func (m metered) Write(b []byte) (int, error) { return m.count(m.Conn.Write(b)) }

func (m metered) count(n int, err error) (int, error) {
	if m.proxy.moved.Add(int64(n)) > m.proxy.limit {
		err = ended("its pages transferred more than %d MiB", m.proxy.limit>>20)
		m.proxy.end(err)
	}
	return n, err
}
