package adapter

import (
	"context"
	"io"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
)

// What passes must be loopback to the parser that dials it, too. Nothing is dialled here.
func FuzzAddress(f *testing.F) {
	for _, seed := range []string{"ws://127.0.0.1:4500", "ws://[::1]:1/", "ws://127.0.0.1:1@example.com", "ws://127.0.0.1:1\n", "ws://127.0.0.1:65536"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		if CheckAddress(address) != nil {
			return
		}
		parsed, err := url.Parse(address)
		if err != nil {
			t.Fatal(err)
		}
		if at, _ := netip.ParseAddrPort(parsed.Host); !at.Addr().IsLoopback() || at.Port() == 0 || parsed.User != nil || parsed.Scheme != "ws" {
			t.Errorf("it leads to %#v", parsed)
		}
	})
}

// Each line that is not blank arrives as one message, in order and unchanged.
func FuzzInput(f *testing.F) {
	for _, seed := range []string{"", "{}\n", "{\"id\":1}\r\n\r\n \t\n{\"id\":2}", "a\rb\r\r\n", "\xff\x00\n", strings.Repeat("x", 64<<10) + "\r\ny"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		arrived := make(chan []string, 1)
		address := server(t, func(conn *websocket.Conn) {
			var all []string
			for _, message, err := conn.Read(context.Background()); err == nil; _, message, err = conn.Read(context.Background()) {
				all = append(all, string(message))
			}
			arrived <- all
		})
		if err := Relay(t.Context(), address, strings.NewReader(input), io.Discard); err != nil {
			t.Fatal(err)
		}
		var want []string
		for line := range strings.SplitSeq(input, "\n") {
			if strings.TrimSpace(line) != "" {
				want = append(want, strings.TrimSuffix(line, "\r"))
			}
		}
		if got := <-arrived; !slices.Equal(got, want) {
			t.Errorf("the server got %.80q", got)
		}
	})
}
