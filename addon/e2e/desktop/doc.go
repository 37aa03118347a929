// Package desktop tests the desktop features against their real counterparts.
// `make test-desktop` fetches those and runs it.
package desktop
