//go:build system

package homeassistant

import (
	"testing"
)

// The other tests run with the variables of a current Supervisor.
func TestAddonReachesCoreByEachTransport(t *testing.T) {
	defaultEnvironment := home.Addon.Environment
	defer func() {
		home.Addon.Stop()
		home.Addon.Environment = defaultEnvironment
		home.Addon.Start()
	}()
	for name, environment := range map[string][]string{
		"TCP with the token":           {"SUPERVISOR_TOKEN=" + AddonToken},
		"the Supervisor's socket only": {"SUPERVISOR_SOCKET=/opt/rig/run/supervisor.sock"},
		// No Core serves add-ons a socket yet, so the one that it serves the Supervisor stands in.
		"Core's socket only": {"SUPERVISOR_SOCKET=/missing.sock", "HOMEASSISTANT_API_SOCKET=/opt/rig/run/core.sock"},
	} {
		t.Run(name, func(t *testing.T) {
			home.Addon.Stop()
			home.Owner.AwaitState(t, "sensor.codex_bridge_running", "unavailable")
			home.Addon.Environment = environment
			home.Addon.Start()
			home.Owner.AwaitState(t, "sensor.codex_bridge_running", "0") // set by REST, once the WebSocket is connected
		})
	}
}
