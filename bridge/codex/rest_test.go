package codex

import (
	"context"
	"net"
	"testing"
	"testing/synctest"

	"github.com/sourcegraph/jsonrpc2"
)

// answeredBy returns a session with a server that refuses with what refusal returns, unless that is empty.
func answeredBy(t *testing.T, refusal func() string) *Session {
	ours, theirs := net.Pipe()
	server := jsonrpc2.NewConn(t.Context(), jsonrpc2.NewPlainObjectStream(theirs), jsonrpc2.HandlerWithError(
		func(context.Context, *jsonrpc2.Conn, *jsonrpc2.Request) (any, error) {
			if words := refusal(); words != "" {
				return nil, &jsonrpc2.Error{Code: -32600, Message: words}
			}
			return table{"thread": table{"id": "t"}}, nil
		}))
	s := &Session{conn: jsonrpc2.NewConn(t.Context(), jsonrpc2.NewPlainObjectStream(ours), nil), calls: make(chan struct{}, 1)}
	t.Cleanup(func() {
		s.conn.Close()
		server.Close()
	})
	return s
}

// Codex refuses for only a moment, which no test can hit with the real one.
func TestAThreadThatIsClosingIsAskedForAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		refusals := 3
		s := answeredBy(t, func() string {
			if refusals--; refusals >= 0 {
				return "thread t is closing; retry thread/resume after the thread is closed"
			}
			return ""
		})
		if sub, err := s.Subscribe(t.Context(), "t"); err != nil || sub.Thread.ID != "t" {
			t.Errorf("got %+v, %v", sub.Thread, err)
		}
	})
}

// The words are Codex's, from reverts during and after a full disk.
func TestARevertThatFailsHalfwayDoesNotCostTheChatItsThread(t *testing.T) {
	for words, needsRestart := range map[string]bool{
		"failed to persist restored thread settings after revert: thread-store internal error: No space left on device (os error 28)": false,
		"error reloading thread after revert: invalid thread-store request: thread t already has a live local writer":                 true,
		"failed to access thread history: attempted to call begin_with at non-zero transaction depth":                                 true,

		"thread not found: t": false,
	} {
		terms, killed := Terms{Workspace: "/w", Profile: ProfileEdit}, false
		s := answeredBy(t, func() string { return words })
		s.process = &process{kill: func() { killed = true }}
		s.loaded, s.applied = map[string]rights{"t": terms.rights()}, map[string]Terms{}
		err := s.Revert(t.Context(), "t", "turn")
		if reloads := s.loaded["t"] != terms.rights(); err == nil || killed != needsRestart || !killed && !reloads {
			t.Errorf("after %q: the error is %v, killed %t, to be loaded afresh %t", words, err, killed, reloads)
		}
	}
}
