package hass_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/hass"
)

func TestAddressesAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"http://homeassistant.local:8123":               "http://homeassistant.local:8123",
		" HTTP://HomeAssistant.local:8123/ \r\n":        "http://homeassistant.local:8123",
		"homeassistant.local:8123":                      "http://homeassistant.local:8123",
		"homeassistant":                                 "http://homeassistant",
		`"192.168.1.10:8123"`:                           "http://192.168.1.10:8123",
		"192.168.1.10:443":                              "https://192.168.1.10:443",
		"100.101.102.103:8123":                          "http://100.101.102.103:8123",
		"[fd00::1]:8123":                                "http://[fd00::1]:8123",
		"203.0.113.5:8123":                              "https://203.0.113.5:8123",
		"[2001:db8::1]":                                 "https://[2001:db8::1]",
		"home.example.com":                              "https://home.example.com",
		"https://home.example.com/lovelace/0?edit=1#x":  "https://home.example.com",
		"wss://home.example.com/api/websocket":          "https://home.example.com",
		"http://home.example.com:8123/profile/security": "http://home.example.com:8123",
	} {
		if core, err := hass.At(typed, "token"); err != nil || core.API != want+"/api" || core.Connection().Address != want {
			t.Errorf("%q gave %v and %v, want %s", typed, core, err, want)
		}
	}
	for _, typed := range []string{"", "http://", "ftp://home", "home assistant", "http//home", "http:/home", "http://me:hunter2@home", "home:port"} {
		if _, err := hass.At(typed, "token"); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gave %v", typed, err)
		}
	}
}

func TestTokensAsPeoplePasteThem(t *testing.T) {
	for _, pasted := range []string{"abc.def", " abc.def\r\n", `"abc.def"`, "Bearer abc.def"} {
		if core, err := hass.At("home", pasted); err != nil || core.Token != "abc.def" {
			t.Errorf("%q gave %v", pasted, err)
		}
	}
	for _, pasted := range []string{"", " ", "abc\ndef", "abc…"} {
		if _, err := hass.At("home", pasted); err == nil || strings.Contains(err.Error(), "abc") {
			t.Errorf("%q gave %v", pasted, err)
		}
	}
}

func TestAGuessedSchemeIsPlainOnlyOnTheLocalNetwork(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		a, b := random.IntN(256), random.IntN(256)
		local := a == 10 || a == 127 || a == 172 && b/16 == 1 || a == 192 && b == 168 || a == 169 && b == 254 || a == 100 && b/64 == 1
		typed := fmt.Sprintf("%d.%d.%d.1:8123", a, b, random.IntN(256))
		if address, err := hass.ParseAddress(typed); err != nil || (address.Scheme == "http") != local {
			t.Fatalf("%s gave %v and %v", typed, address, err)
		}
	}
}

func TestAWrongAddressIsExplainedAndNoRedirectIsFollowed(t *testing.T) {
	var followed atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { followed.Store(true) }))
	defer elsewhere.Close()
	for status, want := range map[int]string{
		http.StatusTemporaryRedirect: "unreachable: the address redirects to " + elsewhere.URL + ",",
		http.StatusOK:                "unreachable: the server answered 200; it is not Home Assistant",
		http.StatusBadGateway:        "unreachable: the server answered 502; Home Assistant may be restarting",
		http.StatusForbidden:         "refused: the server answered 403",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", elsewhere.URL+"/login")
			w.WriteHeader(status)
		}))
		core, _ := hass.At(server.URL, "token")
		changed := feed.NewSignal()
		core.Announce(changed)
		<-changed // at once, and again when the first attempt ends
		ctx, stop := context.WithCancel(t.Context())
		go core.Run(ctx)
		<-changed
		if now := core.Connection(); !strings.HasPrefix(string(now.State)+": "+now.Cause, want) {
			t.Errorf("%d gave %+v", status, now)
		}
		if _, err := core.Fetch(ctx, http.MethodGet, "/states", nil); (err == nil) != (status == http.StatusOK) {
			t.Errorf("%d gave %v over REST", status, err)
		}
		stop()
		server.Close()
	}
	if followed.Load() {
		t.Error("a redirect was followed")
	}
}
