package codex

import "testing"

func TestParseVersionReadsTheServersVersionAndNotTheClients(t *testing.T) {
	for userAgent, expected := range map[string]string{
		"codex_bridge/0.177.4 (Debian 12.0.0; x86_64) unknown (codex_bridge; 0.1.0)":  "0.177.4",
		"Codex Desktop/0.184.0-alpha.2 (Mac OS 26.1.0; arm64) iTerm.app/3.6.1 (a; 1)": "0.184.0-alpha.2",
		"@scope/client/1.2.3 (Linux 6.12; aarch64) xterm":                             "1.2.3",
		"": "",
	} {
		if actual := parseVersion(userAgent); actual != expected {
			t.Errorf("parseVersion(%q) = %q, expected %q", userAgent, actual, expected)
		}
	}
}
