package market

import (
	"net/url"
	"path/filepath"
	"testing"
)

// Whatever is pasted leads to a plain https address and a folder inside its archive. Nothing is fetched here.
func FuzzLocate(f *testing.F) {
	for _, seed := range []string{
		"owner/name@v1", "git clone git@example.com:owner/name.git", "https://example.com/owner/name/tree/main/a/../../b", "example.com/a.zip#b",
		"https://gitlab.example.com/a/b/-/tree/main/c", "http://user:secret@example.com/a/b", "file:///a/b",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		remote, err := Locate(typed)
		if err != nil {
			return
		}
		if at, err := url.Parse(remote.URL); err != nil || at.Scheme != "https" || at.Host == "" || at.User != nil || !filepath.IsLocal(remote.Folder) {
			t.Errorf("it leads to %+v, %v", remote, err)
		}
	})
}
