package notify

import (
	"fmt"
	"strings"
	"testing"
)

func TestChannelsAsPeopleTypeThem(t *testing.T) {
	posted := channel{Kind: Discord, URL: webhook + "?wait=true", Token: "webhook-secret"}
	for in, want := range map[NewChannel]channel{
		{Kind: Ntfy, URL: " My_topic-1\n"}:                                     {Kind: Ntfy, URL: "https://ntfy.sh/", Recipient: "My_topic-1"},
		{Kind: "NTFY", URL: "ntfy.sh/alerts/", Token: "Bearer tk_abc"}:         {Kind: Ntfy, URL: "https://ntfy.sh/", Recipient: "alerts", Token: "tk_abc"},
		{Kind: Ntfy, URL: "nas.local:2586/ntfy/alerts", Token: "me:two words"}: {Kind: Ntfy, URL: "http://nas.local:2586/ntfy/", Recipient: "alerts", Token: "me:two words"},
		{Kind: Pushover, Token: appToken + " ", User: " " + userKey}:           {Kind: Pushover, URL: pushoverPost, Recipient: userKey, Token: appToken},

		{Kind: Discord, URL: "<" + webhook + "/>"}:                                            posted,
		{Kind: Discord, URL: "http://ptb.discordapp.com/api/v10/webhooks/123/webhook-secret"}: posted,
		{Kind: Discord, URL: webhook + "/github?wait=false&thread_id=7"}:                      {Kind: Discord, URL: webhook + "?thread_id=7&wait=true", Token: "webhook-secret"},
	} {
		if got, err := in.parse(); err != nil || *got != want {
			t.Errorf("%+v gave %+v and %v", in, got, err)
		}
	}
	for in, cause := range map[NewChannel]string{
		{Kind: Phone}:                                                        "ntfy, with a URL",
		{Kind: Ntfy}:                                                         "names no host",
		{Kind: Ntfy, URL: "https://ntfy.sh"}:                                 "end in the topic",
		{Kind: Ntfy, URL: "ntfy.sh/my topic"}:                                "end in the topic",
		{Kind: Ntfy, URL: "https://me:pw@ntfy.sh/a"}:                         "user name",
		{Kind: Ntfy, URL: "a", Token: "tk_a\r\nX: 1"}:                        "access token",
		{Kind: Ntfy, URL: strings.Repeat("a", maxSecret+1)}:                  "2048",
		{Kind: Pushover, Token: appToken, User: "me@example.com"}:            "user key",
		{Kind: Discord, URL: "https://discord.com.example/api/webhooks/1/a"}: "webhook's address",
	} {
		if _, err := in.parse(); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.80v gave %v, want %q", in, err, cause)
		}
	}
}

func TestChannelsAndSettingsAreCheckedAndKept(t *testing.T) {
	inHome(t, func(t *testing.T, r *rig) {
		refused := func(cause string, err error) {
			t.Helper()
			if err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("got %v, want %q", err, cause)
			}
		}
		add := func(cause, name string) {
			t.Helper()
			_, err := r.AddChannel(NewChannel{Kind: Ntfy, Name: name, URL: topicLink})
			refused(cause, err)
		}
		r.add(NewChannel{Kind: Ntfy, Name: " My  Phone ", URL: topicLink})
		add("already a channel named My Phone", "my-phone")
		add("name is", "List")
		add("name is", pixel)
		for i := range maxChannels - 1 {
			r.add(NewChannel{Kind: Ntfy, Name: fmt.Sprint(i), URL: topicLink})
		}
		add("16 channels", "one-more")

		for cause, settings := range map[string]NoticeSettings{
			"no destination named": {Waiting: to("my-fone")}, "not a destination": {Waiting: to("mobile_app_../x")},
			"0 to 3600": {Delay: -1}, "not a web address": {Address: "javascript://x"},
		} {
			_, err := r.Configure(settings)
			refused(cause, err)
		}
		r.configure(func(s *NoticeSettings) {
			s.Waiting, s.Address = to("my-phone", "0", "0"), "home.example.com/lovelace/0"
		})
		check(t, r.RemoveChannel("0"))
		r.restart()
		equal(t, "the settings", r.current(), NoticeSettings{Waiting: to("my-phone"), Delay: 30, Address: "https://home.example.com", Sensors: true})
		equal(t, "the destinations", len(r.Destinations(t.Context())), 1+maxChannels-1)
		equal(t, "a channel's link", r.webLink(t.Context(), newLetter(Notice{}, "")), "https://home.example.com/app/local_codex_bridge/scheduled")
	})
}
