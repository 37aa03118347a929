// Package tunnel makes the bridge reachable through an SSH server that the
// user owns, with no open port on this machine. It trusts only the pinned host
// key, and connects again for as long as it runs.
//
// What comes through reaches the bridge from loopback, which must therefore
// never be granted anything by its address.
package tunnel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/net/netutil"
)

const (
	patience       = 20 * time.Second
	keepAlive      = 30 * time.Second
	longestRetry   = time.Minute
	maxConnections = 128
)

// Tunnel is one reverse forwarding. Make it with New.
type Tunnel struct {
	server, listen string
	config         ssh.ClientConfig
	state          atomic.Pointer[string]
	Changed        func() // optional; called when Fault would answer differently
}

// New describes a tunnel from listen, on the SSH server at target (user@host,
// with an optional port), whose public key is hostKey.
func New(target, hostKey, listen string, identity ssh.Signer) (*Tunnel, error) {
	server, err := url.Parse("ssh://" + strings.TrimPrefix(strings.TrimSpace(target), "ssh://"))
	if err != nil || server.Hostname() == "" || server.User.Username() == "" || server.User.String() != url.User(server.User.Username()).String() || server.Path != "" {
		return nil, errors.New("the tunnel's server must be given as user@host or user@host:port")
	}
	// This also reads a line of known_hosts or ssh-keyscan, whose host it takes for an option.
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(hostKey))
	if err != nil {
		return nil, errors.New("the tunnel needs its server's public key, such as the line in that server's /etc/ssh/ssh_host_ed25519_key.pub")
	}
	// Offered any other type first, the server would seem to have the wrong key.
	algorithms := []string{key.Type()}
	if key.Type() == ssh.KeyAlgoRSA {
		algorithms = []string{ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256}
	}
	t := &Tunnel{server: net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), "22")), listen: listen, config: ssh.ClientConfig{
		User: server.User.Username(), Auth: []ssh.AuthMethod{ssh.PublicKeys(identity)},
		HostKeyCallback: ssh.FixedHostKey(key), HostKeyAlgorithms: algorithms,
	}}
	t.state.Store(new("it has not connected yet"))
	return t, nil
}

// Fault says why the tunnel is down, or is empty.
func (t *Tunnel) Fault() string { return *t.state.Load() }

func (t *Tunnel) report(fault string) {
	if *t.state.Swap(&fault) == fault {
		return
	}
	if fault == "" {
		slog.Info("the tunnel is up", "server", t.server)
	} else {
		slog.Warn("the tunnel is down; will keep trying", "cause", fault)
	}
	if t.Changed != nil {
		t.Changed()
	}
}

// Run forwards to the local address until ctx ends.
func (t *Tunnel) Run(ctx context.Context, local string) {
	for wait := time.Second / 2; ; wait = min(2*wait, longestRetry) {
		began := time.Now()
		err := t.connect(ctx, local)
		if ctx.Err() != nil {
			return
		}
		if t.Fault() == "" && time.Since(began) > wait {
			wait = time.Second / 2
		}
		t.report(err.Error())
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

// connect returns why the connection ended.
func (t *Tunnel) connect(ctx context.Context, local string) error {
	var wg sync.WaitGroup
	defer wg.Wait()
	ctx, end := context.WithCancel(ctx)
	defer end()
	conn, err := (&net.Dialer{Timeout: patience}).DialContext(ctx, "tcp", t.server)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	silence := time.AfterFunc(patience, end)
	defer silence.Stop()
	session, channels, requests, err := ssh.NewClientConn(conn, t.server, &t.config)
	if err != nil {
		return fmt.Errorf("log in to %s: %w", t.server, err)
	}
	client := ssh.NewClient(session, channels, requests)
	listener, err := client.Listen("tcp", t.listen)
	if err != nil {
		return fmt.Errorf("%s will not listen on %s, which may be in use or not permitted: %w", t.server, t.listen, err)
	}
	t.report("")
	wg.Go(func() {
		for err := error(nil); err == nil; {
			silence.Reset(keepAlive + patience)
			select {
			case <-ctx.Done():
				return
			case <-time.After(keepAlive):
				_, _, err = client.SendRequest("keepalive@openssh.com", true, nil) // a refusal too proves life
			}
		}
	})
	for listener = netutil.LimitListener(listener, maxConnections); ; {
		far, err := listener.Accept()
		if err != nil {
			return fmt.Errorf("the connection to %s was lost", t.server)
		}
		wg.Go(func() { forward(ctx, far, local) })
	}
}

// forward copies, since an SSH channel has none of the deadlines that an HTTP server needs.
func forward(ctx context.Context, far net.Conn, local string) {
	defer far.Close()
	near, err := new(net.Dialer).DialContext(ctx, "tcp", local)
	if err != nil {
		return
	}
	defer near.Close()
	defer context.AfterFunc(ctx, func() { near.Close() })()
	go func() {
		io.Copy(near, far)
		near.(*net.TCPConn).CloseWrite()
	}()
	io.Copy(far, near)
}
