package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"codexbridge/addon/cmd/demo/house"
	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/home"
)

// These tests need a home that is large, or that fails on cue. The rest run against the real Core, in package homeassistant.

func inHome(t *testing.T, core http.Handler) *rig.Bridge {
	server := httptest.NewServer(core)
	t.Cleanup(server.Close)
	b := prepared(t, "--enable-home-tools", "--home-url", server.URL)
	b.Env = append(b.Env, "CODEX_BRIDGE_HOME_TOKEN="+house.Token)
	return b.Start().SignIn()
}

func TestALargeHomeIsCountedAndPaged(t *testing.T) {
	b := inHome(t, house.New(5000))
	b.Cloud.Script("List my entities",
		codextest.Call("home.overview", `{}`),
		codextest.Call("home.find_entities", `{}`),
		codextest.Call("home.find_entities", `{"offset": 4990}`),
		codextest.Call("home.find_entities", `{"area": "room 7", "device_class": "power", "above": 800}`),
		codextest.Say("There are many."),
	)
	results := b.NewChat(nil).Ask("List my entities").Of("tool").Texts()
	contains(t, "the overview", results[0], "5000 entities", " more\n")
	equal(t, "the overview is under 4 KB", len(results[0]) < 4000, true)
	contains(t, "the first page", results[1], "5000 entities: sensor (4992), light (4)", "That was 1 to 50 of 5000. For more, pass offset 50.")
	equal(t, "rows on the last page", strings.Count(results[2], "\nsensor."), 10)
	contains(t, "the filtered list", results[3], "3 entities.", "sensor.plug_2607_power | Plug 2607 power | 807 W | Room 7")
}

func TestAChatGetsTheHomeToolsThatItsTermsAllow(t *testing.T) {
	b := inHome(t, house.New(0))
	for i, terms := range []struct {
		chat  rig.Body
		calls int
	}{
		{rig.Body{"mode": "edit"}, 3},
		{rig.Body{"mode": "observe"}, 1},
		{rig.Body{"mode": "auto", "plan": true}, 1},
		{rig.Body{"mode": "auto", "noHome": true}, 0},
	} {
		prompt := fmt.Sprint("Turn ", i)
		b.Cloud.Script(prompt, codextest.Call("home.overview", `{}`), codextest.Call("home.call_action", `{"action": "light.turn_on", "entity_ids": ["light.porch"]}`),
			codextest.Call("home.delete_config", `{"entity_id": "automation.none"}`), codextest.Say("Done."))
		terms.chat["model"] = "demo-classic" // whose requests say how it may search
		terms.chat["liveSearch"] = true
		terms.chat["workspace"] = fmt.Sprint("workspace-", i) // which no other chat has marked
		chat := b.NewChat(terms.chat)
		turn, _ := chat.AcceptAll(chat.Send(prompt))
		equal(t, fmt.Sprint(terms.chat, ": calls that reach a tool"), len(turn.Of("tool")), terms.calls)
		equal(t, "live search", strings.Contains(string(lastRequest(t, b, prompt).Body), liveSearch), terms.calls == 0)

		if i == 0 {
			b.Patch(chat.Path, rig.Body{"noHome": true})
			equal(t, "calls once the tools are taken away", len(chat.Ask(prompt).Of("tool")), 0)
			lacks(t, "the request of a chat that has read the home", string(lastRequest(t, b, prompt).Body), liveSearch)
		}
	}
}

func TestACrashDuringAHomeChangeLosesNoUndo(t *testing.T) {
	core := house.New(0)
	var onWrite atomic.Pointer[func(write func())]
	b := inHome(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		write := func() { core.ServeHTTP(w, r) }
		if r.Method == http.MethodGet || !strings.HasPrefix(r.URL.Path, "/api/config/") {
			write()
		} else if intercept := onWrite.Swap(nil); intercept != nil {
			(*intercept)(write)
			io.Copy(io.Discard, r.Body) // or the server would not notice that the bridge has gone
			<-r.Context().Done()
		} else {
			write()
		}
	}))
	// crash kills the bridge when the next write reaches Core, and returns the newest change once it is settled.
	crash := func(stored bool, cause func()) (change home.HomeChange) {
		var arrived atomic.Bool
		onWrite.Store(new(func(write func()) {
			if stored {
				write()
			}
			arrived.Store(true)
		}))
		cause()
		rig.Eventually(t, "the write", arrived.Load)
		b.Kill()
		b.Start()
		rig.Eventually(t, "the change to be settled", func() bool {
			change = rig.Decode[[]home.HomeChange](t, b.CLI("home", "changes", "--json").Result())[0]
			return change.State != home.Applying && change.State != home.Undoing
		})
		return change
	}
	b.Cloud.Script("Make it", codextest.Call("home.create_config", `{"kind": "script", "yaml": "alias: Wait\nsequence: [{delay: 1}]"}`), codextest.Say("Done."))
	create := func() {
		chat := b.NewChat(nil)
		chat.Send("Make it")
		b.Answer(chat.AwaitRequest(), "accept")
	}

	change := crash(true, create)
	equal(t, "a change that Core stored", change.State, home.Applied)
	contains(t, "its trouble", change.Trouble, "cut short")
	equal(t, "after an Undo that Core stored", crash(true, func() { b.CLI("home", "undo", change.ID) }).State, home.Undone)
	equal(t, "a change that Core did not store", crash(false, create).State, home.Failed)
}

func TestTheHomeToolsSayHowToSwitchThemOn(t *testing.T) {
	b := prepared(t).Start()
	contains(t, "the refusal", b.Do(http.MethodGet, "api/home/changes", nil).Refused(http.StatusConflict).Message, "enable_home_tools")
	b.Stop()
	b.Flags = append(b.Flags, "--enable-home-tools")
	server := b.Serve()
	equal(t, "the exit status without a home", server.Wait(), 1)
	contains(t, "the error", server.Stderr.String(), "needs --home-url")
}
