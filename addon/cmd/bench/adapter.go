package main

import (
	"bufio"
	"context"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"

	"github.com/coder/websocket"

	"codexbridge/addon/e2e/rig"
)

// adapter times an echo through the adapter, beside one straight over the socket. A round trip is two messages.
func (b bench) adapter() {
	ctx := context.Background()
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		for err == nil {
			var message []byte
			if _, message, err = conn.Read(ctx); err == nil {
				err = conn.Write(ctx, websocket.MessageText, message)
			}
		}
	}))
	defer echo.Close()
	address, line := strings.Replace(echo.URL, "http", "ws", 1), []byte(strings.Repeat("x", 300)+"\n")
	conn, _, err := websocket.Dial(ctx, address, nil)
	rig.Check(b, err)
	defer conn.CloseNow()
	floor := timed(5000, func() {
		rig.Check(b, conn.Write(ctx, websocket.MessageText, line))
		_, _, err := conn.Read(ctx)
		rig.Check(b, err)
	})

	cmd := exec.Command(b.programs.Bridge, "app-server")
	cmd.Env = []string{"CODEX_APP_SERVER_URL=" + address}
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	rig.Check(b, cmd.Start())
	defer cmd.Wait()
	defer stdin.Close()
	lines := bufio.NewReader(stdout)
	through := timed(20000, func() {
		stdin.Write(line)
		_, err := lines.ReadSlice('\n')
		rig.Check(b, err)
	})
	atMost("The adapter adds to a message", "%.3f ms", (through-floor)/2, 0.2)
	atMost("The adapter's RSS, after 40,000 messages", "%.1f MiB", b.rss(cmd.Process.Pid), 15)
}
