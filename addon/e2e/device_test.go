package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/api"
)

func TestDevicesArePairedNamedAndRevokedUnderOneIdentity(t *testing.T) {
	b := prepared(t).Start()
	link := rig.Decode[api.Link](t, b.Post("api/links", nil).Text)
	if !strings.Contains(b.Server.Stdout.String(), link.Fingerprint) || !strings.HasPrefix(link.Fingerprint, "SHA256:") {
		t.Errorf("the fingerprint %q was not printed", link.Fingerprint)
	}
	phone := rig.Pair(t, link.URL)
	phone.Patch("api/sessions/current", rig.Body{"name": "  Hall\ttablet "})
	phone.Do(http.MethodPatch, "api/sessions/current", rig.Body{"name": " "}).Refused(http.StatusBadRequest)
	b.Stop()
	b.Start()
	if listed := b.CLI("pair", "list").Result(); !strings.Contains(listed, "  Hall tablet\n") {
		t.Errorf("the name was lost: %s", listed)
	}
	if shown := b.CLI("host").Result(); !strings.Contains(shown, link.Fingerprint) || !strings.Contains(shown, "ssh-ed25519 ") {
		t.Errorf("after a restart the host is %s", shown)
	}

	// A link does not outlive the browser that made it.
	unused := rig.Decode[api.Link](t, b.Post("api/links", nil).Text)
	b.Delete("api/sessions/current")
	_, code := rig.ParseLink(t, unused.URL)
	rig.NewClient(t, b.URL).Do(http.MethodPost, "api/pair", rig.Body{"code": code}).Refused(http.StatusForbidden)
}

func TestGuessingCodesIsCutOff(t *testing.T) {
	b := prepared(t).Start()
	_, good := rig.ParseLink(t, b.CLI("pair").Result())
	stranger := rig.NewClient(t, b.URL)
	for tries := 0; stranger.Do(http.MethodPost, "api/pair", rig.Body{"code": "wrong"}).StatusCode != http.StatusTooManyRequests; tries++ {
		if tries == 20 {
			t.Fatal("twenty wrong codes were heard")
		}
	}
	stranger.With("X-Forwarded-For", "192.0.2.1").Do(http.MethodPost, "api/pair", rig.Body{"code": good}).Refused(http.StatusTooManyRequests)
	equal(t, "a paired browser's status", b.Do(http.MethodGet, "api/status", nil).StatusCode, http.StatusOK)
}

func TestPairingOffStillKeepsOtherSitesOut(t *testing.T) {
	server := prepared(t, "--no-pairing").Serve()
	server.AwaitOutput("fingerprint")
	printed := server.Stdout.String()
	url := strings.Fields(printed[strings.Index(printed, "http://"):])[0]
	if strings.Contains(printed, "#pair") || !strings.Contains(printed, "OFF") {
		t.Errorf("it printed %s", printed)
	}
	anyone := rig.NewClient(t, strings.TrimSuffix(url, "/"))
	anyone.Post("api/chats", rig.Body{})
	anyone.With("Origin", "http://example.com").Do(http.MethodPost, "api/chats", rig.Body{}).Refused(http.StatusForbidden)
	anyone.With("Origin", "null").Do(http.MethodGet, "api/stream", nil).Refused(http.StatusForbidden)
	anyone.With("Host", "example.com").With("Origin", "").Do(http.MethodGet, "api/chats", nil).Refused(http.StatusForbidden)
}

func TestStartUpNoticeCarriesALinkOfItsOwn(t *testing.T) {
	var received rig.Output
	ntfy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		io.Copy(&received, r.Body)
		io.WriteString(w, `{"id": "1", "event": "message"}`)
	}))
	t.Cleanup(ntfy.Close)
	b := prepared(t).Start()
	b.Post("api/notices/channels", rig.Body{"kind": "ntfy", "name": "mine", "url": ntfy.URL + "/topic"})
	b.Stop()
	b.Flags = []string{"--announce", "mine", "--no-pairing"}
	b.Server = b.Serve()
	b.Server.AwaitOutput("fingerprint")
	b.Stop() // which sends whatever waits
	equal(t, "what was sent with pairing off", received.String(), "")

	b.Flags = b.Flags[:2]
	b.Start()
	rig.Eventually(t, "the notice", func() bool { return strings.HasSuffix(strings.TrimSpace(received.String()), "}") })
	rig.Pair(t, received.String()).Get("api/chats")
	if _, code := rig.ParseLink(t, received.String()); strings.Contains(b.Get("api/notices").Text, code) {
		t.Error("the deliveries keep the code")
	}
}
