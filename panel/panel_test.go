package panel

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"
)

func TestEveryAnswerIsLockedDownAndOnlyAssetsAreCached(t *testing.T) {
	built := fstest.MapFS{
		"dist/.keep":              {},
		"dist/index.html":         {Data: []byte("<!doctype html>")},
		"dist/assets/main-ABC.js": {Data: []byte("start()")},
	}
	unbuilt := fstest.MapFS{"dist/.keep": {}}
	for _, c := range []struct {
		files       fstest.MapFS
		path        string
		status      int
		cache, body string
	}{
		{built, "/", http.StatusOK, "no-cache", "<!doctype html>"},
		{built, "/assets/main-ABC.js", http.StatusOK, "immutable", "start()"},
		{built, "/assets/main-OLD.js", http.StatusNotFound, "no-cache", "not found"},
		{built, "/assets/", http.StatusNotFound, "no-cache", "not found"},
		{built, "/assets/../.keep", http.StatusNotFound, "no-cache", "not found"},
		{unbuilt, "/", http.StatusServiceUnavailable, "no-cache", "make build"},
	} {
		w := httptest.NewRecorder()
		handler(c.files).ServeHTTP(w, httptest.NewRequest(http.MethodGet, c.path, nil))
		if w.Code != c.status || !strings.Contains(w.Body.String(), c.body) {
			t.Errorf("%s: got %d %q, want %d with %q", c.path, w.Code, w.Body, c.status, c.body)
		}
		for name, want := range map[string]string{
			"Cache-Control":           c.cache,
			"Content-Security-Policy": "script-src 'self';",
			"X-Content-Type-Options":  "nosniff",
		} {
			if got := w.Header().Get(name); !strings.Contains(got, want) {
				t.Errorf("%s: %s is %q, want %q in it", c.path, name, got, want)
			}
		}
	}
}
