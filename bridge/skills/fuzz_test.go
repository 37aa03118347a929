package skills

import (
	"strings"
	"testing"
)

// Front matter that is taken has a one-line name and description, and reads the same once we have written it.
func FuzzHeader(f *testing.F) {
	for _, seed := range []string{
		"---\nname: lights\ndescription: Use for: lights\n---\nSteps", "---\r\ndescription: >\r\n  two\r\n  lines\r\n---\r\n", "---\ndescription: [a]\n---",
		"---\nname: '---'\ndescription: \"yes\"\n---", "\ufeff---\n---", "---\ndescription: *a\n---",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		h, err := parseHeader(document(content), "folder")
		if err != nil {
			return
		}
		if h.Name == "" || h.Description == "" || strings.ContainsAny(h.Name+h.Description, "\r\n") {
			t.Fatalf("it was read as %q", h)
		}
		written, _ := h.before("Steps\n---\n")
		if again, err := parseHeader(written, "other"); again != h {
			t.Errorf("%q was written as %q, which reads as %q, %v", h, written, again, err)
		}
	})
}
