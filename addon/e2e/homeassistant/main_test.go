//go:build system

package homeassistant

import (
	"testing"

	"codexbridge/addon/e2e/rig"
)

var home *Home

func TestMain(m *testing.M) {
	Main(func(h *Home) int {
		home = h
		return m.Run()
	})
}

var contains = rig.Contains
