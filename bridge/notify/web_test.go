package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/store"
)

// desktop returns a service without Home Assistant, for which every host is the handler, on loopback.
func desktop(t *testing.T, handle http.HandlerFunc) *Service {
	server := httptest.NewTLSServer(handle)
	t.Cleanup(server.Close)
	transport := server.Client().Transport.(*http.Transport)
	transport.TLSClientConfig.ServerName = "example.com" // which the test certificate names
	transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("tcp", server.Listener.Addr().String())
	}
	s, err := Open(Options{DB: openDB(t), Changes: new(feed.Changes), Transport: transport, Version: "1.2.3", Address: func() string { return "http://desk:8099/" }})
	check(t, err)
	return s
}

func deliver(t *testing.T, s *Service, in NewChannel, n Notice) NoticeDelivery {
	t.Helper()
	in.Replace = true
	added, err := s.AddChannel(in)
	check(t, err)
	n.To = Destinations{To: []string{added.ID}, Text: true}
	s.Send(n)
	s.carriers.Wait()
	return s.Overview().Deliveries[0]
}

func units(text string) int { return len(utf16.Encode([]rune(text))) }

// pushover follows https://pushover.net/api.
func pushover(got *url.Values) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.ParseForm()
		switch *got = r.PostForm; {
		case r.Host+r.URL.Path != "api.pushover.net/1/messages.json":
			http.NotFound(w, r)
		case got.Get("token") != appToken:
			answer(400, `{"token":"invalid","errors":["application token is invalid"],"status":0}`)(w, r)
		case got.Get("message") == "" || units(got.Get("message")) > 1024 || units(got.Get("title")) > 250 || len(got.Get("url")) > 512:
			answer(400, `{"errors":["too long"],"status":0}`)(w, r)
		default:
			io.WriteString(w, `{"status":1,"request":"647d2300"}`)
		}
	}
}

type discordMessage struct {
	Content  string
	Mentions json.RawMessage `json:"allowed_mentions"`
	Flags    int
}

// discord follows the reference for Execute Webhook.
func discord(got *discordMessage) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch err := json.NewDecoder(r.Body).Decode(got); {
		case r.UserAgent() != "DiscordBot (https://codex-bridge.invalid, 1.2.3) codex-bridge":
			answer(403, `{"message":"Invalid User-Agent","code":40333}`)(w, r)
		case r.Host+r.URL.Path != "discord.com/api/v10/webhooks/123/webhook-secret":
			answer(404, `{"message":"Unknown Webhook","code":10015}`)(w, r)
		case err != nil || r.Header.Get("Content-Type") != "application/json" || got.Content == "" || units(got.Content) > 2000:
			answer(400, `{"message":"Invalid Form Body","code":50035}`)(w, r)
		case r.URL.Query().Get("wait") != "true":
			w.WriteHeader(http.StatusNoContent)
		default:
			io.WriteString(w, `{"id":"1","type":0}`)
		}
	}
}

var awkward = Notice{Summary: "A task has finished.", Title: "Doors\r\nX-Evil: 1", Text: "@everyone ``` [a](b) &user=x\u202e", Chat: "c1"}

func TestPushover(t *testing.T) {
	var got url.Values
	s := desktop(t, pushover(&got))
	equal(t, "the status", deliver(t, s, NewChannel{Kind: Pushover, Token: appToken, User: userKey}, awkward).Status, Sent)
	equal(t, "the form", got, url.Values{
		"token": {appToken}, "user": {userKey}, "title": {"Doors X-Evil: 1"}, "url": {"http://desk:8099/#chat=c1"}, "url_title": {openLabel},
		"message": {"A task has finished.\n\n@everyone ``` [a](b) &user=x"},
	})
	refused := deliver(t, s, NewChannel{Kind: Pushover, Token: userKey, User: userKey}, awkward)
	equal(t, "the reason", refused.Reason, "api.pushover.net answered 400: application token is invalid.")
}

func TestDiscord(t *testing.T) {
	var got discordMessage
	s := desktop(t, discord(&got))
	equal(t, "a deleted webhook", deliver(t, s, NewChannel{Kind: Discord, URL: webhook + "x"}, awkward).Reason, errGone.Error())
	equal(t, "its replacement", deliver(t, s, NewChannel{Kind: Discord, URL: webhook}, awkward).Status, Sent)
	equal(t, "the message", got, discordMessage{
		"A task has finished.\n```\nDoors X-Evil: 1\n\n@everyone ''' [a](b) &user=x\n```\n<http://desk:8099/#chat=c1>", json.RawMessage(`{"parse":[]}`), 4,
	})
}

func TestStoredDiscordChannelUsesAPIV10(t *testing.T) {
	service := desktop(t, discord(new(discordMessage)))
	check(t, service.DB.Update(func(tx store.Tx) error {
		return channelBucket.Put(tx, "discord", channel{Kind: Discord, URL: webhook + "?wait=true", Token: "webhook-secret"})
	}))
	reopened, err := Open(service.Options)
	check(t, err)
	check(t, reopened.Test(t.Context(), "discord"))
	equal(t, "the name", reopened.Destinations(t.Context())[0].Name, "discord")
}

func TestAnyTextFitsEachService(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"a", "é", "語", "😀", "\"", "\\", "<", "`", "\n", "\x00", "\xff", "\u2028", " "}
	text := func() (s string) {
		for range random.IntN(4) {
			s += strings.Repeat(pieces[random.IntN(len(pieces))], random.IntN(1+random.IntN(4000)))
		}
		return s
	}
	link := "https://" + strings.Repeat("h", maxAddress) + "/app/12345678_codex_bridge/chat/" + strings.Repeat("c", 36)
	for range 200 {
		l := newLetter(Notice{Summary: "A scheduled task needs your attention.", Title: text(), Text: text(), To: Destinations{Text: true}}, "")
		var message struct{ Message, Content string }
		_, body := (&channel{Kind: Ntfy}).compose(l, link)
		if json.Unmarshal(body, &message) != nil || len(body) > 8190 || len(message.Message) > 4095 {
			t.Fatalf("ntfy would be sent %d bytes: %.200s", len(body), body)
		}
		_, body = (&channel{Kind: Discord}).compose(l, link)
		if json.Unmarshal(body, &message) != nil || units(message.Content) > 2000 || strings.Count(message.Content, "```") > 2 {
			t.Fatalf("Discord would be sent %q", message.Content)
		}
		_, body = (&channel{Kind: Pushover}).compose(l, link)
		form, _ := url.ParseQuery(string(body))
		if m := form.Get("message"); !utf8.ValidString(m) || units(m) > 1024 || units(form.Get("title")) > 250 || !strings.HasPrefix(m, l.Summary) {
			t.Fatalf("Pushover would be sent %q", form)
		}
	}
}

func TestSecretsReachNoReplyErrorOrLog(t *testing.T) {
	var seen strings.Builder
	log.SetOutput(&seen)
	defer log.SetOutput(os.Stderr)
	for _, handle := range []http.HandlerFunc{
		func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			w.WriteHeader(http.StatusBadRequest)
			json.NewEncoder(w).Encode(map[string]string{"error": fmt.Sprint("echo ", r.URL, r.Header["Authorization"], string(body[max(0, len(body)-150):]))})
		},
	} {
		s := desktop(t, handle)
		for _, in := range []NewChannel{
			{Kind: Ntfy, URL: topicLink, Token: "tk_secret"}, {Kind: Ntfy, Name: "basic", URL: topicLink, Token: "me:password-secret"},
			{Kind: Discord, URL: webhook}, {Kind: Pushover, Token: appToken, User: userKey},
		} {
			added, err := s.AddChannel(in)
			check(t, err)
			if err = s.Test(t.Context(), added.ID); err == nil {
				t.Errorf("the test of %s passed", added.ID)
			}
			fmt.Fprintln(&seen, added, err)
		}
		_, err := s.AddChannel(NewChannel{Kind: Discord, URL: "https://%secret"})
		fmt.Fprintln(&seen, err, s.Overview(), s.Destinations(t.Context()))
	}
	for _, secret := range []string{"secret", appToken, userKey, "bWU6"} { // the last begins me: in base64
		if strings.Contains(seen.String(), secret) {
			t.Errorf("%s is in:\n%s", secret, &seen)
		}
	}
	if !strings.Contains(seen.String(), "400: echo") {
		t.Errorf("the server's words are missing from:\n%s", &seen)
	}
}
