// Package panel serves the web interface, which `make build` bundles into
// dist/ and the binary embeds.
//
// Under Home Assistant the panel shares an origin with the whole house, so
// every response carries a policy that admits no inline or remote content.
package panel

import (
	"embed"
	"io/fs"
	"net/http"
	"strings"
)

//go:embed all:dist
var bundle embed.FS

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'self'"

// Handler serves the page at / and its versioned files under /assets/.
// They hold no user data and need no session.
func Handler() http.Handler { return handler(bundle) }

func handler(files fs.FS) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-cache")

		switch name := "dist" + r.URL.Path; {
		case !isFile(files, "dist/index.html"):
			http.Error(w, "This binary was built without its panel. Run `make build`.", http.StatusServiceUnavailable)
		case r.URL.Path == "/":
			http.ServeFileFS(w, r, files, "dist/index.html")
		case strings.HasPrefix(name, "dist/assets/") && isFile(files, name):
			header.Set("Cache-Control", "public, max-age=31536000, immutable")
			http.ServeFileFS(w, r, files, name)
		default:
			http.NotFound(w, r)
		}
	})
}

func isFile(files fs.FS, name string) bool {
	info, err := fs.Stat(files, name)
	return err == nil && !info.IsDir()
}
