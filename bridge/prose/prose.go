// Package prose tidies text from people, devices and models for showing.
package prose

import (
	"path/filepath"
	"strings"
	"unicode"
)

// OneLine trims text and turns each run of white space and control characters
// into one space, so that it can neither pose as further lines nor steer a terminal.
func OneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// Relative shortens a path that lies in dir.
func Relative(dir, path string) string {
	if inside, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(inside) {
		return inside
	}
	return path
}
