package rig

import "strings"

// A Reporter is the part of testing.TB that notes a failure and goes on.
type Reporter interface {
	Helper()
	Errorf(format string, args ...any)
}

// Contains expects text to hold each part.
func Contains(t Reporter, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %.200q:\n%.2000s", what, part, text)
		}
	}
}

// Lacks expects text to hold none of the parts.
func Lacks(t Reporter, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if i := strings.Index(text, part); i >= 0 {
			t.Errorf("%s holds %q:\n%.600s", what, part, text[max(0, i-200):])
		}
	}
}
