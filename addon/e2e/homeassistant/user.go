package homeassistant

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/access"
	"codexbridge/bridge/hass"
)

// Password is every user's.
const Password = "correct-horse"

// The groups of AddUser and SetGroup.
const (
	Admins = hass.AdminGroup
	Users  = "system-users"
)

const clientID = CoreURL + "/"

// User is logged in to Core, with a connection that comes back after a restart.
type User struct {
	ID, Name string // the name is also the one to log in with
	Token    string // an access token, good for half an hour

	core *hass.Core
}

func onboard(t rig.T) *User {
	reply := rig.NewClient(t, CoreURL).Post("api/onboarding/users", rig.Body{
		"name": "owner", "username": "owner", "password": Password, "client_id": clientID, "language": "en",
	})
	return connect(t, "owner", rig.Decode[map[string]string](t, reply.Text)["auth_code"])
}

// AddUser makes a user and logs in.
func (h *Home) AddUser(t rig.T, group string) *User {
	t.Helper()
	name := "user" + strings.ToLower(rand.Text()[:6])
	var created struct{ User struct{ ID string } }
	h.Owner.Call(t, "config/auth/create", rig.Body{"name": name, "group_ids": []string{group}}, &created)
	h.Owner.Call(t, "config/auth_provider/homeassistant/create", rig.Body{"user_id": created.User.ID, "username": name, "password": Password}, nil)

	type step struct {
		FlowID string `json:"flow_id"`
		Result string
	}
	web := rig.NewClient(t, CoreURL)
	form := rig.Decode[step](t, web.Post("auth/login_flow", rig.Body{"client_id": clientID, "redirect_uri": clientID, "handler": []any{"homeassistant", nil}}).Text)
	done := rig.Decode[step](t, web.Post("auth/login_flow/"+form.FlowID, rig.Body{"client_id": clientID, "username": name, "password": Password}).Text)
	return connect(t, name, done.Result)
}

// SetGroup promotes or demotes a user.
func (h *Home) SetGroup(t rig.T, user *User, group string) {
	t.Helper()
	h.Owner.Call(t, "config/auth/update", rig.Body{"user_id": user.ID, "group_ids": []string{group}}, nil)
}

func connect(t rig.T, name, authCode string) *User {
	t.Helper()
	form := url.Values{"grant_type": {"authorization_code"}, "code": {authCode}, "client_id": {clientID}}
	reply := rig.NewClient(t, CoreURL).With("Content-Type", "application/x-www-form-urlencoded").Post("auth/token", form.Encode())
	u := &User{Name: name, Token: rig.Decode[rig.Body](t, reply.Text)["access_token"].(string)}
	u.core = &hass.Core{URL: CoreURL + "/api/websocket", Token: u.Token}
	ctx, stop := context.WithCancel(context.Background())
	t.Cleanup(stop)
	go u.core.Run(ctx)
	var self struct{ ID string }
	u.Call(t, "auth/current_user", nil, &self)
	u.ID = self.ID
	return u
}

// Try sends Core a command once the user is connected.
func (u *User) Try(t rig.T, kind string, args rig.Body, result any) (err error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), rig.Patience)
	defer cancel()
	rig.Eventually(t, "a connection to Core", func() bool {
		err = u.core.Call(ctx, kind, args, result)
		return !errors.Is(err, hass.ErrDown)
	})
	return err
}

// Call is Try for a command that must succeed.
func (u *User) Call(t rig.T, kind string, args rig.Body, result any) {
	t.Helper()
	rig.Check(t, u.Try(t, kind, args, result))
}

// Ingress returns a browser of this administrator's that has opened the add-on
// at one of Core's addresses, and has not paired.
func (u *User) Ingress(t rig.T, address string) *rig.Client {
	t.Helper()
	var info, grant map[string]string
	u.Call(t, "supervisor/ingress/info", rig.Body{"slug": Slug}, &info)
	u.Call(t, "supervisor/ingress/session", rig.Body{"slug": Slug}, &grant)
	browser := rig.NewClient(t, address+strings.TrimSuffix(info["ingress_url"], "/"))
	return browser.With("Origin", address).With("Cookie", "ingress_session="+grant["session"])
}

// Panel returns a browser that has paired as the panel does, and the socket that keeps it paired.
func (u *User) Panel(t rig.T, address string) (*rig.Client, *rig.Stream) {
	t.Helper()
	browser := u.Ingress(t, address)
	challenge := Challenge(t, browser)
	u.Call(t, "fire_event", rig.Body{"event_type": challenge.Event, "event_data": rig.Body{"nonce": challenge.Nonce}}, nil)
	browser = WithCookies(browser, browser.Post("api/proof", rig.Body{"secret": challenge.Secret}))
	return browser, browser.Stream()
}

// Challenge waits until the add-on is connected to Core.
func Challenge(t rig.T, browser *rig.Client) access.Challenge {
	t.Helper()
	var reply rig.Reply
	rig.Eventually(t, "the add-on to reach Core", func() bool {
		reply = browser.Do(http.MethodPost, "api/challenge", nil)
		return reply.StatusCode != http.StatusServiceUnavailable
	})
	return rig.Decode[access.Challenge](t, reply.OK().Text)
}

// WithCookies returns a copy of the browser that also holds the cookies that a reply set.
func WithCookies(browser *rig.Client, reply rig.Reply) *rig.Client {
	for _, cookie := range reply.Cookies() {
		browser = browser.With("Cookie", browser.Header.Get("Cookie")+"; "+cookie.Name+"="+cookie.Value)
	}
	return browser
}
