package hass_test

import (
	"net/netip"
	"strings"
	"testing"

	"codexbridge/bridge/hass"
)

// An address that is taken reads the same again, and plain HTTP is never a guess for a public one. Nothing is dialled here.
func FuzzAddress(f *testing.F) {
	for _, seed := range []string{"homeassistant.local:8123/lovelace", `"HTTPS://Home.example.com"`, "192.168.1.5", "[fd12::1]:8123", "wss://example.com", "a:b@example.com", "http//host", "example.com.", "[2001:db8::1]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		at, err := hass.ParseAddress(typed)
		if err != nil {
			return
		}
		if again, err := hass.ParseAddress(at.String()); err != nil || again.Host != at.Host || again.Scheme != at.Scheme || at.User != nil || at.Scheme != "http" && at.Scheme != "https" {
			t.Fatalf("it was read as %v, and that as %v, %v", at, again, err)
		}
		host := strings.TrimSuffix(at.Hostname(), ".")
		ip, _ := netip.ParseAddr(host)
		public := strings.HasSuffix(host, ".com") || ip.IsGlobalUnicast() && !ip.IsPrivate() && !netip.MustParsePrefix("100.64.0.0/10").Contains(ip)
		if public && at.Scheme == "http" && !strings.Contains(typed, "://") {
			t.Errorf("it was read as %v", at)
		}
	})
}
