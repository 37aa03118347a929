package adapter

import (
	"bufio"
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coder/websocket"
)

func TestOnlyOneSpellingOfLoopbackIsAnAddress(t *testing.T) {
	for _, good := range []string{"ws://127.0.0.1:1", "ws://127.0.0.1:65535/", "ws://[::1]:4500", "ws://[::1]:4500/"} {
		if err := CheckAddress(good); err != nil {
			t.Errorf("%s: %v", good, err)
		}
	}
	for _, bad := range []string{
		"", "ws://localhost:1", "ws://127.0.0.1", "ws://127.0.0.1:0", "ws://127.0.0.1:65536", "ws://127.0.0.1:01", "ws://127.0.0.2:1", "ws://127.1:1",
		"wss://127.0.0.1:1", "http://127.0.0.1:1", "WS://127.0.0.1:1", "ws://a@127.0.0.1:1", "ws://127.0.0.1:1//", "ws://127.0.0.1:1/a", "ws://127.0.0.1:1?",
		"ws://127.0.0.1:1#", " ws://127.0.0.1:1", "ws://127.0.0.1:1\n", "ws://[0:0:0:0:0:0:0:1]:1", "ws://[::ffff:127.0.0.1]:1", "ws://127.0.0.1:+1",
	} {
		if CheckAddress(bad) == nil {
			t.Errorf("%q was taken", bad)
		}
	}
}

func server(t *testing.T, serve func(*websocket.Conn)) string {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if conn, err := websocket.Accept(w, r, nil); err == nil {
			defer conn.CloseNow()
			conn.SetReadLimit(-1)
			serve(conn)
		}
	}))
	t.Cleanup(s.Close)
	return strings.Replace(s.URL, "http", "ws", 1)
}

// start returns the client's ends of a relay, and what the relay ends with.
func start(ctx context.Context, address string) (io.WriteCloser, *bufio.Reader, <-chan error) {
	in, stdin := io.Pipe()
	stdout, out := io.Pipe()
	ended := make(chan error, 1)
	go func() { ended <- Relay(ctx, address, in, out) }()
	return stdin, bufio.NewReader(stdout), ended
}

func TestLinesPassUntouchedUntilTheInputOrTheContextEnds(t *testing.T) {
	address := server(t, func(conn *websocket.Conn) {
		for kind, message, err := conn.Read(context.Background()); err == nil; kind, message, err = conn.Read(context.Background()) {
			conn.Write(context.Background(), kind, []byte("<"+string(message)+">"))
		}
	})
	random, pieces := rand.New(rand.NewPCG(5, 6)), []string{" ", "\t", "é", `{"a":`, `\n`, "\u2028", strings.Repeat("x", 70_000)}
	for _, byContext := range []bool{false, true} {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		stdin, stdout, ended := start(ctx, address)
		for i := range 100 {
			line := "x"
			for range random.IntN(6) {
				line = pieces[random.IntN(len(pieces))] + line + pieces[random.IntN(len(pieces))]
			}
			io.WriteString(stdin, " \t\n\n"+line+[]string{"\n", "\r\n"}[i%2])
			if got, err := stdout.ReadString('\n'); got != "<"+line+">\n" {
				t.Fatalf("%.80q came back as %.80q, %v", line, got, err)
			}
		}
		if byContext {
			stop()
		} else {
			stdin.Close()
		}
		if err := <-ended; err != nil {
			t.Error(err)
		}
	}
}

func TestFailuresHoldNoMessage(t *testing.T) {
	redirect := httptest.NewServer(http.RedirectHandler(strings.Replace(server(t, func(*websocket.Conn) {}), "ws", "http", 1), http.StatusTemporaryRedirect))
	defer redirect.Close()
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer silent.Close()
	for want, address := range map[string]string{
		"binary": server(t, func(conn *websocket.Conn) {
			conn.Write(context.Background(), websocket.MessageBinary, []byte("private"))
		}),
		"lost":      server(t, func(conn *websocket.Conn) { conn.Close(websocket.StatusNormalClosure, "private") }),
		"307":       strings.Replace(redirect.URL, "http", "ws", 1),
		"within 5s": strings.Replace(silent.URL, "http", "ws", 1),
	} {
		_, _, ended := start(t.Context(), address)
		if err := <-ended; err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "private") {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
