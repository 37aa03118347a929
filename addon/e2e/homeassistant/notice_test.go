//go:build system

package homeassistant

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/hass"
	"codexbridge/bridge/notify"
)

// noticeList returns the messages on Home Assistant's list of notifications.
func noticeList(t *testing.T) string {
	var entries []struct{ Title, Message string }
	home.Owner.Call(t, "persistent_notification/get", nil, &entries)
	return fmt.Sprint(entries)
}

// buttonsOf returns the action of each button on a push, by its title.
func buttonsOf(push rig.Body) map[any]any {
	actions := map[any]any{}
	for _, button := range push["data"].(rig.Body)["actions"].([]any) {
		actions[button.(rig.Body)["title"]] = button.(rig.Body)["action"]
	}
	return actions
}

func TestARequestIsAnsweredFromAnAdministratorsPhoneOnly(t *testing.T) {
	phone, guests := home.Owner.AddPhone(t), home.AddUser(t, Users).AddPhone(t)
	panel, _ := home.Owner.Panel(t, CoreURL)
	contains(t, "the destinations", home.Addon.CLI(t, "notice", "list").Result(), "list", phone.ID, guests.ID)
	home.Addon.CLI(t, "notice", "settings", "--waiting", "list,"+phone.ID, "--text", "--delay", "0s", "--always").Result()
	defer func() { home.Addon.CLI(t, "notice", "settings", "--waiting", "").Result() }()
	ignored := func(from *Phone, action any, logged string) {
		t.Helper()
		before := strings.Count(home.Addon.Log(), logged)
		from.Fire("mobile_app_notification_action", rig.Body{"action": action})
		rig.Eventually(t, "the press to be heard", func() bool { return strings.Count(home.Addon.Log(), logged) > before })
		if open := rig.Decode[[]ask.Request](t, panel.Get("api/requests").Text); len(open) != 1 {
			t.Fatalf("%d requests are open", len(open))
		}
	}

	const first = "touch '{{ 6 * 7 }}'"
	home.Addon.Cloud.Script("two private files", codextest.Run(first), codextest.Run("touch second"), codextest.Say("Done."))
	chat := panel.NewChat(rig.Body{"workspace": "phone"})
	turn := chat.Send("two private files")
	push, link := phone.Pushes.Next(), "/app/"+Slug+"/chat/"+chat.ID
	contains(t, "the push", fmt.Sprint(push), "title:two private files", first, "clickAction:"+link, "url:"+link)
	rig.Eventually(t, "the entry on the list", func() bool { return strings.Contains(noticeList(t), link) })
	if list := noticeList(t); strings.Contains(list, "private") || strings.Contains(list, "touch") {
		t.Errorf("the list says too much: %s", list)
	}

	allow := buttonsOf(push)["Allow"]
	ignored(guests, allow, "not an administrator")
	phone.Fire("mobile_app_notification_action", rig.Body{"action": allow})
	cleared := phone.Pushes.Next()
	contains(t, "the withdrawal", fmt.Sprint(cleared), "message:clear_notification", "tag:"+push["data"].(rig.Body)["tag"].(string))

	second := phone.Pushes.Next()
	ignored(phone, allow, "did not count")
	phone.Fire("mobile_app_notification_action", rig.Body{"action": buttonsOf(second)["Decline"]})
	chat.AwaitEnd(turn, "completed")
	if made, _ := os.ReadDir(home.Addon.Path("/config/workspaces/phone")); len(made) != 1 || made[0].Name() != "{{ 6 * 7 }}" {
		t.Errorf("the workspace holds %v", made)
	}
	rig.Eventually(t, "the entry to leave the list", func() bool { return !strings.Contains(noticeList(t), link) })

	contains(t, "a test of a missing phone", panel.Do("POST", "api/notices/destinations/mobile_app_sold/test", nil).Refused(503).Message, "renamed or removed")
}

func TestTheSensorsFollowTheWorkAndReturnAfterARestart(t *testing.T) {
	panel, socket := home.Owner.Panel(t, CoreURL)
	home.Addon.Cloud.Script("be counted", codextest.Run("touch counted"), codextest.Say("Done."))
	chat := panel.NewChat(nil)
	turn := chat.Send("be counted")
	home.Owner.AwaitState(t, "sensor.codex_bridge_waiting", "1")
	home.Owner.AwaitState(t, "sensor.codex_bridge_running", "1")
	chat.AcceptAll(turn)
	home.Owner.AwaitState(t, "sensor.codex_bridge_running", "0")
	sensors := rig.Decode[notify.NoticeOverview](t, panel.Get("api/notices").Text).Sensors
	chat.Close() // a stopping Core waits for the sockets that pass through its ingress
	socket.Close()

	// A server shares the restart, and shows that it wakes no Codex.
	server := home.Serve(t, home.Owner, "--sleep-after", "300ms").Start().SignIn()
	tab := server.Stream()
	tab.Await("Codex to sleep", func(v rig.View) bool { return v.Health.Codex == codex.Asleep && len(v.Account.Usage.Windows) > 0 })
	used := fmt.Sprint(tab.View().Account.Usage.Windows[0].UsedPercent)
	rig.AwaitExit(t, server.Processes()...)

	home.RestartCore(t)
	home.Owner.AwaitState(t, "binary_sensor.codex_bridge_ready", "on")
	home.Owner.AwaitState(t, "sensor.codex_bridge_waiting", "0")
	if usage := home.Owner.AwaitState(t, "sensor.codex_bridge_server_usage_5h", used); usage["read_at"] == nil {
		t.Errorf("usage has the attributes %v", usage)
	}
	if awake := server.Processes(); len(awake) > 0 {
		t.Errorf("the server started %v", awake)
	}

	rig.Eventually(t, "the last sensor", func() bool { return home.Owner.State(t, sensors[len(sensors)-1]).State != "" })
	home.Addon.Stop()
	defer home.Addon.Start()
	for _, id := range sensors {
		if got := home.Owner.State(t, id).State; got != "unavailable" {
			t.Errorf("after a stop %s is %q", id, got)
		}
	}
}

func TestServeConnectsWithAnAdministratorsToken(t *testing.T) {
	await := func(b *rig.Bridge, state hass.ConnectionState) string {
		t.Helper()
		rig.Eventually(t, "the connection to be "+string(state), func() bool {
			return rig.Decode[notify.NoticeOverview](t, b.Get("api/notices").Text).Home.State == state
		})
		return b.CLI("notice", "status").Result()
	}
	guests := home.Serve(t, home.AddUser(t, Users)).Start()
	contains(t, "a guest's status", await(guests, hass.Refused), "not an administrator")
	guests.Stop()
	guests.Env[0] += "x"
	contains(t, "a wrong token's status", await(guests.Start(), hass.Refused), "token was refused")
	guests.Stop()

	b := home.Serve(t, home.Owner, "--home-url", " 192.168.1.10:8123/lovelace/0 ").Start()
	contains(t, "the status", await(b, hass.Connected), "Home Assistant at "+LANURL+": connected")
	rig.Eventually(t, "the sensor to miss the sign-in", func() bool {
		return home.Owner.State(t, "binary_sensor.codex_bridge_server_ready").Attributes["reason"] == "signed_out"
	})
	b.SignIn()
	home.Owner.AwaitState(t, "binary_sensor.codex_bridge_server_ready", "on")
	b.CLI("notice", "test", "list").Result()
	contains(t, "the list", noticeList(t), "This is a test.", b.URL+"/#notifications")
	home.Owner.Do(t, "persistent_notification.dismiss_all", nil)

	b.Cloud.Script("show the environment", codextest.Run("env"), codextest.Say("There."))
	output := b.NewChat(rig.Body{"mode": "auto"}).Ask("show the environment").Last("command").Text
	contains(t, "the command's output", output, "PATH=")
	_, token, _ := strings.Cut(b.Env[0], "=")
	keptFrom(t, token, b.Server, output, b.Get("api/diagnostics").Text, b.Get("api/notices").Text)
}
