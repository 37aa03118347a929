package cli

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/creack/pty"

	"codexbridge/bridge/transcript"
)

// handlerTransport serves a client's requests from a handler, in process.
type handlerTransport struct{ handler http.HandlerFunc }

func (h handlerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	h.handler(recorder, request)
	return recorder.Result(), nil
}

// runLogout runs `logout` against a server with one running Codex turn.
func runLogout(t *testing.T, stdin io.Reader, args ...string) (signedOut bool, stderr string) {
	cmd := logoutCommand(&client{&http.Client{Transport: handlerTransport{func(w http.ResponseWriter, request *http.Request) {
		signedOut = signedOut || request.URL.Path == "/api/account/logout"
		json.NewEncoder(w).Encode(transcript.ChatPage{Chats: []transcript.Chat{
			{Title: "Heating", State: transcript.Busy},
			{Title: "Lights", State: transcript.Idle},
			{Title: "Garden", State: transcript.Busy, Provider: transcript.Claude},
		}})
	}}}})
	var output strings.Builder
	cmd.SetIn(stdin)
	cmd.SetOut(io.Discard)
	cmd.SetErr(&output)
	cmd.SetArgs(append([]string{}, args...))
	if err := cmd.ExecuteContext(t.Context()); (err == nil) != signedOut {
		t.Errorf("error = %v, with signedOut = %t", err, signedOut)
	}
	return signedOut, output.String()
}

func TestLogoutAsksOnTerminalWhileTurnRuns(t *testing.T) {
	for typed, expected := range map[string]bool{"n\n": false, "y\n": true} {
		controller, terminal, err := pty.Open()
		if err != nil {
			t.Fatal(err)
		}
		defer controller.Close()
		defer terminal.Close()
		if _, err := controller.WriteString(typed); err != nil {
			t.Fatal(err)
		}
		if signedOut, stderr := runLogout(t, terminal); signedOut != expected || !strings.Contains(stderr, "Sign out? [y/N]") {
			t.Errorf("after %q, signedOut = %t, expected %t; stderr: %s", typed, signedOut, expected, stderr)
		}
	}
}

func TestLogoutInScriptNamesEndedTurnsAndProceeds(t *testing.T) {
	signedOut, stderr := runLogout(t, strings.NewReader(""))
	if expected := "Signing out ends the running turn in \"Heating\".\n"; !signedOut || stderr != expected {
		t.Errorf("signedOut = %t and stderr = %q, expected true and %q", signedOut, stderr, expected)
	}
}
