//go:build system

package homeassistant

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/hass"
)

func refused(t *testing.T, reply rig.Reply, status int, code string) {
	t.Helper()
	if got := reply.Refused(status).Code; got != code {
		t.Errorf("%s; want the code %s", reply, code)
	}
}

// refusedSocket expects no greeting. The proxies accept the upgrade before they ask the add-on.
func refusedSocket(t *testing.T, browser *rig.Client) {
	t.Helper()
	conn, _, err := browser.Dial()
	rig.Check(t, err)
	defer conn.CloseNow()
	ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
	defer cancel()
	if _, message, err := conn.Read(ctx); err == nil || ctx.Err() != nil {
		t.Errorf("the socket stayed open, and said %q", message)
	}
}

// demoted returns a user who is no administrator and yet has an ingress
// session. Opening any add-on that admits all users would give them one too.
func demoted(t *testing.T) (*User, *rig.Client) {
	user := home.AddUser(t, Admins)
	browser := user.Ingress(t, CoreURL)
	home.SetGroup(t, user, Users)
	return user, browser
}

func TestANonAdministratorIsRefusedWhateverTheySend(t *testing.T) {
	user, browser := demoted(t)
	browser.Get("") // ingress does let them through
	refused(t, browser.Do(http.MethodPost, "api/codes", nil), http.StatusForbidden, "not_admin")

	claiming := browser.With("X-Remote-User-Id", home.Owner.ID).With("X-Remote-User-Name", "owner").
		With("X-Hass-Is-Admin", "1").With("X-Real-Ip", "127.0.0.1").With("Authorization", "Bearer "+user.Token)
	for _, b := range []*rig.Client{browser, claiming} {
		refused(t, b.Do(http.MethodGet, "api/chats", nil), http.StatusUnauthorized, "unpaired")
		refusedSocket(t, b)
	}

	challenge := Challenge(t, claiming)
	event := rig.Body{"event_type": challenge.Event, "event_data": rig.Body{"nonce": challenge.Nonce}}
	if refusal, ok := errors.AsType[*hass.Error](user.Try(t, "fire_event", event, nil)); !ok || refusal.Code != "unauthorized" {
		t.Errorf("Core let them fire the event: %v", refusal)
	}
	refused(t, claiming.Do(http.MethodPost, "api/proof", rig.Body{"secret": challenge.Secret}), http.StatusForbidden, "unproved")
}

func TestAnotherAddonCannotProveTheRole(t *testing.T) {
	browser := home.Owner.Ingress(t, CoreURL)
	challenge := Challenge(t, browser)
	addon := &User{core: (&hass.Supervisor{URL: "http://172.30.32.2", Token: AddonToken}).Core()}
	go addon.core.Run(t.Context())
	addon.Call(t, "fire_event", rig.Body{"event_type": challenge.Event, "event_data": rig.Body{"nonce": challenge.Nonce}}, nil)
	refused(t, browser.Do(http.MethodPost, "api/proof", rig.Body{"secret": challenge.Secret}), http.StatusForbidden, "not_admin")
}

func TestOnlyIngressIsHeard(t *testing.T) {
	panel, _ := home.Owner.Panel(t, CoreURL)
	for _, address := range []string{AddonURL, "http://127.0.0.1:8099"} {
		direct := panel.With("X-Forwarded-For", "172.30.32.2").With("X-Remote-User-Id", home.Owner.ID)
		direct.URL = address
		for _, path := range []string{"", "api/status", "api/stream"} {
			refused(t, direct.Do(http.MethodGet, path, nil), http.StatusForbidden, "not_ingress")
		}
	}
	refused(t, rig.NewClient(t, AddonURL).Do(http.MethodGet, "healthz", nil), http.StatusForbidden, "not_ingress")
	panel.Get("healthz")
}

func TestDemotionClosesTheOpenSocket(t *testing.T) {
	user := home.AddUser(t, Admins)
	panel, socket := user.Panel(t, CoreURL)
	owners, _ := home.Owner.Panel(t, CoreURL)
	home.SetGroup(t, user, Users)
	socket.AwaitClose()
	refused(t, panel.Do(http.MethodGet, "api/status", nil), http.StatusUnauthorized, "unpaired")
	owners.Status()
}

func TestEachAddressOfTheHomeHasItsOwnSession(t *testing.T) {
	first, _ := home.Owner.Panel(t, CoreURL)
	second, _ := home.Owner.Panel(t, LANURL)
	for _, astray := range []*rig.Client{first.With("Origin", LANURL), second.With("Host", "rebound.example")} {
		refused(t, astray.Do(http.MethodPost, "api/wake", nil), http.StatusUnauthorized, "unpaired")
		refusedSocket(t, astray)
	}
	first.Post("api/wake", nil)
	second.Post("api/wake", nil)
}

// printedCode waits for the newest code in the add-on's log.
func printedCode(t *testing.T, since int) (code string) {
	rig.Eventually(t, "a code in the log", func() bool {
		code = regexp.MustCompile(`(?m)^[A-Z2-7]{26}$`).FindString(home.Addon.Server.Stdout.String()[since:])
		return code != ""
	})
	return code
}

func TestTheCodeInTheLogWorksOnce(t *testing.T) {
	browser, since := home.Owner.Ingress(t, CoreURL), len(home.Addon.Server.Stdout.String())
	browser.Post("api/codes", nil)
	code := rig.Body{"code": printedCode(t, since)}
	WithCookies(browser, browser.Post("api/redeem", code)).Stream()
	refused(t, browser.Do(http.MethodPost, "api/redeem", code), http.StatusForbidden, "bad_code")
}
