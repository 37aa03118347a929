package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
)

// expectShutOut checks that a client can neither read, write nor open the socket.
func expectShutOut(t *testing.T, who string, client *rig.Client, chat *rig.Chat) {
	t.Helper()
	for _, route := range []string{"GET api/status", "GET api/chats", "GET " + chat.Path + "/export", "GET " + chat.Path + "/items"} {
		method, path, _ := strings.Cut(route, " ")
		expectDenied(t, who, client.Do(method, path, nil).Response)
	}
	expectNoWrites(t, who, client, chat)
}

func expectNoWrites(t *testing.T, who string, client *rig.Client, chat *rig.Chat) {
	t.Helper()
	for _, route := range []string{"POST api/chats", "PATCH " + chat.Path, "POST api/account/login", "POST api/account/logout", "DELETE api/sessions/current"} {
		method, path, _ := strings.Cut(route, " ")
		expectDenied(t, who, client.Do(method, path, rig.Body{"requestId": "intruder", "mode": "auto"}).Response)
	}
	conn, response, err := client.Dial()
	if err == nil {
		conn.CloseNow()
	} else if response == nil {
		t.Fatal(err)
	}
	expectDenied(t, who, response)
}

func expectDenied(t *testing.T, who string, response *http.Response) {
	t.Helper()
	if code := response.StatusCode; code != http.StatusUnauthorized && code != http.StatusForbidden {
		t.Errorf("%s: %s %s answered %d", who, response.Request.Method, response.Request.URL.Path, code)
	}
}

func TestOnlyAPairedBrowserGetsIn(t *testing.T) {
	b := borrowed(t)
	chat := b.NewChat(nil)
	stranger := rig.NewClient(t, b.URL)
	stranger.Get("healthz")
	equal(t, "code", stranger.Do(http.MethodGet, "api/status", nil).Refused(http.StatusUnauthorized).Code, "unpaired")
	expectShutOut(t, "without a cookie", stranger, chat)
	name, secret, _ := strings.Cut(b.Header.Get("Cookie"), "=")
	expectShutOut(t, "with a made-up cookie", stranger.With("Cookie", name+"="+strings.Repeat("A", len(secret))), chat)

	lacks(t, "the database", readFile(t, b.Path("bridge/bridge.db")), secret)
	socket, err := os.Stat(b.Path("bridge/control.sock"))
	rig.Check(t, err)
	equal(t, "the mode of the command line's socket", socket.Mode().Perm(), 0o600)
}

func TestPairingLinkWorksOnce(t *testing.T) {
	b := prepared(t).Start()
	stranger := rig.NewClient(t, b.URL)
	_, used := rig.ParseLink(t, b.Server.Stdout.String())
	_, fresh := rig.ParseLink(t, b.CLI("pair").Result())
	for _, code := range []string{used, "", "guess"} {
		equal(t, "code", stranger.Do(http.MethodPost, "api/pair", rig.Body{"code": code}).Refused(http.StatusForbidden).Code, "bad_code")
	}

	var cookies []*http.Cookie
	for _, reply := range atOnce(t, 4, func(int) (rig.Reply, error) {
		return stranger.Try(http.MethodPost, "api/pair", rig.Body{"code": fresh})
	}) {
		cookies = append(cookies, reply.Cookies()...)
	}
	if len(cookies) != 1 {
		t.Fatalf("one link gave %d cookies", len(cookies))
	}
	equal(t, "hidden from scripts", cookies[0].HttpOnly, true)
	equal(t, "SameSite", cookies[0].SameSite, http.SameSiteStrictMode)
	stranger.With("Cookie", cookies[0].Name+"="+cookies[0].Value).Get("api/status")
}

func TestUnpairingClosesThatBrowsersSockets(t *testing.T) {
	b := borrowed(t)
	chat := b.NewChat(nil)
	other := rig.Pair(t, b.CLI("pair").Result())
	tab := other.Open(chat.ID)

	other.Delete("api/sessions/current")
	tab.AwaitClose()
	expectShutOut(t, "after unpairing", other, chat)
	b.Patch(chat.Path, rig.Body{"mode": "observe"})
	chat.Await("the first browser's socket to go on", func(v rig.View) bool { return v.Chat.Mode == "observe" })
}

func TestPairingSurvivesARestart(t *testing.T) {
	b := prepared(t).Start()
	browser := b.With("Host", strings.TrimPrefix(b.URL, "http://")) // the port is about to change
	b.Kill()
	browser.URL = b.Start().URL
	browser.Post("api/chats", rig.Body{"requestId": "after"})
}

func TestOtherSitesCannotUseTheCookie(t *testing.T) {
	b := borrowed(t)
	chat := b.NewChat(nil)
	before := b.Get("api/chats").Text
	for _, origin := range []string{"http://evil.example", "http://127.0.0.1:1", "null"} {
		expectNoWrites(t, "from "+origin, b.With("Origin", origin), chat)
	}
	expectShutOut(t, "under a rebound name", b.With("Host", "evil.example").With("Origin", "http://evil.example"), chat)
	equal(t, "chats", b.Get("api/chats").Text, before)
}

func TestPlainHTTPOnALANNameWorks(t *testing.T) {
	b := borrowed(t)
	_, code := rig.ParseLink(t, b.CLI("pair").Result())
	browser := rig.NewClient(t, b.URL).With("Host", "bridge.lan:8099").With("Origin", "http://bridge.lan:8099")
	cookie := browser.Post("api/pair", rig.Body{"code": code}).Cookies()[0]
	equal(t, "the cookie needs HTTPS", cookie.Secure, false)
	browser.With("Cookie", cookie.Name+"="+cookie.Value).NewChat(nil).Ask("hello")
}
