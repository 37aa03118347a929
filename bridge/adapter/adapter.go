// Package adapter lets a program that expects to start `codex app-server`, as
// codex-acp does, share one that is already running. It passes messages on
// without reading them, and none of its errors holds any part of one.
package adapter

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/coder/websocket"

	"codexbridge/bridge/direct"
)

const (
	dialLimit = 5 * time.Second
	// farewell is how long the server has to acknowledge a clean end.
	farewell = time.Second
)

var loopback = regexp.MustCompile(`^ws://(?:127\.0\.0\.1|\[::1\]):([1-9][0-9]*)/?$`)

// CheckAddress admits only a spelling that no resolver or parser can take for another machine.
func CheckAddress(address string) error {
	if match := loopback.FindStringSubmatch(address); match != nil {
		if _, err := strconv.ParseUint(match[1], 10, 16); err == nil {
			return nil
		}
	}
	return errors.New("the server's address must be ws://127.0.0.1:PORT or ws://[::1]:PORT, with a port from 1 to 65535")
}

// Relay dials once, then sends each line of in as a message and writes each
// message to out as a line. It returns nil when in or ctx ends. A read of in or
// a write to out may then still be under way, so the program should exit.
func Relay(ctx context.Context, address string, in io.Reader, out io.Writer) error {
	if err := CheckAddress(address); err != nil {
		return err
	}
	conn, err := dial(ctx, address)
	if ctx.Err() != nil {
		return nil
	} else if err != nil {
		return err
	}
	conn.SetReadLimit(-1)
	direct.Shed()
	sent, received := make(chan error, 1), make(chan error, 1)
	go func() { sent <- send(conn, in) }()
	go func() { received <- receive(conn, out) }()
	select {
	case err = <-received:
		return err
	case err = <-sent:
		if err != nil {
			return err
		}
	case <-ctx.Done():
	}
	go conn.Close(websocket.StatusNormalClosure, "")
	select {
	case <-received: // with no line left half written
	case <-time.After(farewell):
	}
	return nil
}

func dial(ctx context.Context, address string) (*websocket.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialLimit)
	defer cancel()
	conn, reply, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPClient: &http.Client{
		Transport:     &http.Transport{}, // with no proxy
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}})
	switch {
	case err == nil:
		return conn, nil
	case reply != nil:
		return nil, fmt.Errorf("%s refused the connection, with HTTP status %d", address, reply.StatusCode)
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s did not answer within %v", address, dialLimit)
	}
	return nil, fmt.Errorf("no app-server answers at %s; start one with `codex app-server --listen %[1]s`", address)
}

// errLost leaves out the library's account, which quotes the server's closing words.
var errLost = errors.New("the connection to the app-server was lost")

func send(conn *websocket.Conn, in io.Reader) error {
	for lines := bufio.NewReaderSize(in, 64<<10); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil && err != io.EOF {
			return err
		}
		if len(bytes.TrimSpace(line)) > 0 {
			line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
			if conn.Write(context.Background(), websocket.MessageText, line) != nil {
				return errLost
			}
		}
		if err == io.EOF {
			return nil
		}
	}
}

func receive(conn *websocket.Conn, out io.Writer) error {
	for {
		kind, message, err := conn.Read(context.Background())
		if err != nil {
			return errLost
		} else if kind != websocket.MessageText {
			return errors.New("the app-server sent a binary message")
		}
		if _, err := out.Write(append(message, '\n')); err != nil {
			return err
		}
	}
}
