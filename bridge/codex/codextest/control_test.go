package codextest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// What the cloud says to Codex is tested with the real one, in addon/e2e.
func TestControlNamesWhatIsWrongWithAnOrder(t *testing.T) {
	cloud, err := Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer cloud.Close()
	for _, c := range []struct{ path, body, complaint string }{
		{"/script", `{"prompt":"hi","steps":[{"kind":"say","text":"Hi","paceMs":5,"gate":"g"}]}`, ""},
		{"/script", `{"steps":[{"kind":"sing"}]}`, `unknown kind "sing"`},
		{"/script", `{"steps":[{"kind":"say","pace":5}]}`, `unknown field "pace"`},
		{"/script", `{"steps":[{"kind":"drop"},{"kind":"item","item":[]}]}`, "step 2"},
		{"/script", `{"steps":[{"kind":"fail","item":{}}]}`, "not an HTTP error"},
		{"/release", `{"gate":"g"}`, ""},
		{"/release", `{"gate":"g"}`, ""},
		{"/login", `{"mode":"sometimes"}`, "unknown login mode"},
	} {
		reply := httptest.NewRecorder()
		cloud.Control().ServeHTTP(reply, httptest.NewRequest(http.MethodPost, c.path, strings.NewReader(c.body)))
		want := http.StatusBadRequest
		if c.complaint == "" {
			want = http.StatusNoContent
		}
		if reply.Code != want || !strings.Contains(reply.Body.String(), c.complaint) {
			t.Errorf("%s %s: got %d %q, want %d %q", c.path, c.body, reply.Code, reply.Body, want, c.complaint)
		}
	}
}
