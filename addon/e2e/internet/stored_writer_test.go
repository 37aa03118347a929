//go:build system

package internet_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"codexbridge/addon/cmd/demo/house"
	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/skills/market/markettest"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/workspace"
)

// Every fixture holds these, so they never change.
const (
	firstPrompt = "Plan the garden, café corner included 🌱"
	lastAnswer  = "The notes are up to date."
	halfAnswer  = "This answer was cut"
	firstNotes  = "Sow in March.\n"
)

// fixtureHome is where every fixture is written, since Codex records paths.
const fixtureHome = "/tmp/codex-bridge-fixture"

// leftOut is what a start makes again, and the two secrets that are not made up: the sign-in and the host's key.
var leftOut = strings.Fields(`shim bridge/control.sock bridge/bridge.db.reserve bridge/host.key
	codex/auth.json codex/models_cache.json codex/tmp codex/.tmp codex/thread-writer-locks codex/skills/.system codex/*.sqlite-shm`)

func writeFixture(t *testing.T, archive string) {
	if _, err := os.Stat(archive); err == nil {
		t.Fatalf("%s exists, and a fixture is never rewritten", archive)
	}
	rig.Check(t, os.Mkdir(fixtureHome, 0o755))
	defer os.RemoveAll(fixtureHome) // so that the fixture is opened as a folder that has moved
	b := homeBridge(t)
	rig.Check(t, os.CopyFS(fixtureHome+"/program", os.DirFS(filepath.Join(b.Codex, "../.."))))
	b.Data, b.Codex = fixtureHome+"/data", fixtureHome+"/program/bin/codex"
	h := hub{b.Start().SignIn(), t}
	was := fill(h)
	record(h, &was)

	// It ends in a crash, with an answer half written.
	h.Cloud.Script("Go on and on", codextest.Say(halfAnswer).Hold("never", " short."))
	cut := h.NewChat(nil)
	cut.AwaitText(cut.Send("Go on and on"), transcript.Answer, halfAnswer)
	rig.Eventually(t, "the half answer and the notice's delivery to be saved", func() bool {
		stored, _ := os.ReadFile(b.Path("bridge/bridge.db"))
		return bytes.Contains(stored, []byte(halfAnswer)) && bytes.Contains(stored, []byte(`"status":"sent"`))
	})
	h.Do(http.MethodPut, "api/drafts/"+cut.ID, rig.Body{"text": "Written after it"}).OK()
	processes := b.Processes()
	b.Kill()
	rig.AwaitExit(t, processes...)

	was.CutOff = cut.ID
	recorded, _ := json.MarshalIndent(was, "", " ")
	rig.Check(t, os.WriteFile(fixtureHome+"/answers.json", recorded, 0o644))
	pack := []string{"tar", "-c", "-C", fixtureHome, "--sort=name", "--sparse", "--owner=0", "--group=0", "--numeric-owner"}
	for _, path := range leftOut {
		pack = append(pack, "--exclude=data/"+path)
	}
	packed := rig.Spawn(t, nil, nil, append(pack, "answers.json", "data")...).Result()
	home, _ := os.UserHomeDir()
	lacks(t, "the fixture", packed, rig.Checkout(t), home+"/.codex", "PRIVATE KEY", "refresh_token", house.Token)
	if t.Failed() {
		t.FailNow()
	}
	rig.Check(t, os.MkdirAll(filepath.Dir(archive), 0o755))
	rig.Check(t, os.WriteFile(archive, []byte(rig.Spawn(t, nil, strings.NewReader(packed), "gzip", "-9").Result()), 0o644))
}

// fill stores some of everything, as people do.
func fill(h hub) answers {
	fillWorkspaces(h)
	h.Patch("api/sessions/current", rig.Body{"name": "Kitchen tablet"})
	h.connect(rig.Body{"name": "kept", "url": "https://kept.example/mcp", "credential": rig.Body{"kind": "bearer", "token": "made-up-token"}})

	h.Post("api/home/rules/hidden", rig.Body{"kind": "entity", "id": "lock.front_door", "hidden": true})
	h.Post("api/home/rules/unasked", rig.Body{"id": "light", "unasked": true})
	ntfy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, `{"id":"1"}`) }))
	defer ntfy.Close()
	h.Post("api/notices/channels", rig.Body{"kind": "ntfy", "name": "phone", "url": ntfy.URL + "/made-up-topic"})
	h.Post("api/notices/destinations/phone/test", nil)
	h.Do(http.MethodPut, "api/notices/settings", rig.Body{"waiting": rig.Body{"to": []string{"phone"}, "text": true}, "delay": 600, "address": "https://codex.example.com"}).OK()

	was := fillChats(h)
	h.Do(http.MethodPut, "api/settings", rig.Body{"webSearch": false}).OK()

	// No task may come due, whenever the fixture is opened.
	task := func(args ...string) string {
		return strings.TrimSpace(h.CLI(append([]string{"task", "new"}, args...)...).Result())
	}
	weekly := task("Briefing", "Sum up the week", "--at", "7:00", "--days", "mon,thu", "--workspace", "garden", "--mode", "auto", "--notify", "always", "--send-to", "phone")
	h.CLI("task", "run", weekly, "--wait").Result()
	rig.Eventually(h.t, "the run's notice to be sent", func() bool { return gjson.Get(h.Get("api/notices").Text, "deliveries.0.status").Str == "sent" })
	h.CLI("task", "pause", weekly).Result()
	task("Far off", "Open the time capsule", "--date", "2200-01-01", "--at", "12:00", "--catch-up")
	task("Damp", "Is it too damp?", "--entity", "sensor.garden_moisture", "--above", "80", "--for", "5m", "--automations",
		"--schema", `{"type": "object", "properties": {"damp": {"type": "boolean"}}}`)
	return was
}

var garden = "api/workspaces/" + workspace.Token("garden")

func fillWorkspaces(h hub) {
	h.Post("api/workspaces", rig.Body{"name": "yard", "mode": "auto", "effort": "high"})
	h.Patch("api/workspaces/"+workspace.Token("yard"), rig.Body{"name": "garden"})
	rig.Check(h.t, os.Mkdir(fixtureHome+"/project", 0o755))
	if os.Geteuid() == 0 { // a project must belong to the user who runs its commands
		rig.Check(h.t, os.Chown(fixtureHome+"/project", 60999, 60999))
	}
	h.Post("api/workspaces", rig.Body{"path": fixtureHome + "/project", "mode": "observe", "network": true, "noSearch": true})
	h.Post(garden+"/files?path="+workspace.Token("notes.md"), firstNotes)
	h.Patch(garden, rig.Body{"encoding": "Windows-1250"})
	h.Post("api/chats", rig.Body{"workspace": "shed", "requestId": "chat-in-shed"})
	h.Post("api/tasks", rig.Body{"title": "Tidy the shed", "instructions": "Tidy up.", "workspace": "shed"})
	h.Delete("api/workspaces/" + workspace.Token("shed"))

	for _, text := range []string{"Answer in French.", "Answer in Dutch."} {
		h.CLI("instructions", "set", text).Result()
		h.CLI("instructions", "set", "--workspace", "garden", text+" Use metres.").Result()
	}
	for _, name := range []string{"watering", "pruning"} {
		h.Post(garden+"/skills", rig.Body{"name": name, "description": "For " + name, "text": "Do it early."})
	}
	h.Patch(garden+"/skills/"+workspace.Token("pruning"), rig.Body{"enabled": false})
	rig.Check(h.t, markettest.Marketplace("shop", "garden-tips", "garage-tips").Write(h.Path("workspaces/garden/shop")))
	h.Post("api/marketplaces", rig.Body{"workspace": "garden", "folder": "shop"})
	h.CLI("plugin", "install", "garden-tips").Result()
	h.CLI("plugin", "install", "garage-tips").Result()
	h.CLI("plugin", "off", "garage-tips").Result()
}

func fillChats(h hub) answers {
	script, say, call := h.Cloud.Script, codextest.Say, codextest.Call
	var picture strings.Builder
	png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8)))
	images := []string{gjson.Get(h.Post("api/images", picture.String()).Text, "id").Str}

	main := h.NewChat(rig.Body{"workspace": "garden", "tier": "fast"})
	script(firstPrompt, codextest.Think("Shade first."), codextest.Checklist("[x] Measure", "[ ] Plant"), codextest.Search("shade plants"), codextest.Run("seq 6000"),
		codextest.AddFile("../outside", "x"), codextest.AddFile("plan.md", "Ferns."), call("kept.hello", "{}"), codextest.Draw("a fern"), codextest.Spawn("scout", "Look around"), say("Ferns it is."))
	main.AwaitEnd(main.Submit(rig.Body{"text": firstPrompt, "images": images}), transcript.Completed)
	h.Post(main.Path+"/changes/0/undo", rig.Body{})
	script("Update the notes", codextest.Drop(), codextest.Run("echo 'Sow in April.' >notes.md"), say(lastAnswer))
	main.Ask("Update the notes")
	h.Patch(main.Path, rig.Body{"pinned": true, "title": "The garden"})
	h.Do(http.MethodPut, "api/drafts/"+main.ID, rig.Body{"text": "Not sent yet", "images": images}).OK()
	h.Do(http.MethodPut, "api/drafts/new", rig.Body{"text": "Nor this"}).OK()
	h.Patch("api/chats/"+gjson.Get(h.Post(main.Path+"/fork", rig.Body{}).Text, "id").Str, rig.Body{"archived": true})

	planning := h.NewChat(rig.Body{"plan": true})
	script("Make a plan", codextest.Ask("Which colour?", "Red", "Blue"), codextest.Propose("Paint it."))
	turn := planning.Send("Make a plan")
	h.Post("api/requests/"+planning.AwaitRequest().ID+"/answer", ask.Answer{Decision: ask.Accept, Answers: map[string]string{"choice": "Blue"}})
	planning.AwaitEnd(turn, transcript.Completed)
	planning.AwaitEnd(planning.Submit(rig.Body{"intent": "compact"}), transcript.Completed)

	home := h.NewChat(nil)
	script("See to the home", call("home.statistics", `{"statistic_ids": ["sensor.grid_energy"], "start": "-3d", "period": "day"}`),
		call("home.create_config", `{"kind": "script", "yaml": "alias: Wait\nsequence: [{delay: 1}]"}`), codextest.AddFile("scrap", "x"), say("Done."))
	home.AcceptAll(home.Send("See to the home"))
	h.Post(home.Path+"/changes/0/undo", rig.Body{}) // of which the model has yet to hear

	queued := h.NewChat(rig.Body{"mode": "observe"})
	script("Goal: tidy up", say("Tidying").Hold("tidy", "."))
	turn = queued.Submit(rig.Body{"intent": "goal", "text": "tidy up", "tokenBudget": 50_000})
	queued.AwaitText(turn, transcript.Answer, "Tidying")
	queued.Send("This one waits")
	queued.Stop()
	queued.AwaitEnd(turn, transcript.Stopped)

	rerun := h.NewChat(nil)
	rerun.Ask("The first message")
	slip := rerun.Ask("A slip of the pen")[0].Seq
	rerun.AwaitEnd(rerun.Submit(rig.Body{"text": "The correction", "replaces": slip}), transcript.Completed)

	doomed := h.NewChat(nil)
	doomed.Ask("Forget this")
	h.Delete(doomed.Path)
	return answers{Main: main.ID, Rerun: rerun.ID, Queued: queued.ID}
}

// record notes what the API says of all that is stored, apart from what a later version or day may word anew.
func record(h hub, was *answers) {
	was.JSON, was.Sums = map[string]any{}, map[string]string{}
	note := func(route string, unstable ...string) gjson.Result {
		text := h.Get(route).Text
		was.JSON[route] = without(rig.Decode[any](h.t, text), unstable)
		return gjson.Parse(text)
	}
	download := func(route string) { was.Sums[route] = sum(h.Get(route).Text) }

	kinds := map[string]bool{}
	for _, id := range append(note("api/chats").Get("chats.#.id").Array(), note("api/chats?archived=true").Get("chats.#.id").Array()...) {
		chat := "api/chats/" + id.Str
		note(chat + "/queue")
		note("api/drafts/"+id.Str, "at")
		for _, item := range note(chat + "/items").Get("items").Array() {
			kinds[item.Get("kind").Str] = true
			for _, image := range item.Get("images").Array() {
				download(chat + "/images/" + image.Str)
			}
			if seq := item.Get("seq").Raw; item.Get("fullSize").Exists() {
				download(chat + "/items/" + seq + "/text")
			} else if item.Get("changes").Exists() && h.Do(http.MethodGet, chat+"/changes/"+seq, nil).StatusCode == http.StatusOK {
				note(chat + "/changes/" + seq)
			}
		}
	}
	for _, kind := range transcript.User.Values() {
		if !kinds[string(kind)] {
			h.t.Errorf("No chat has an item of the kind %q. %s", kind, howToAdd)
		}
	}
	for _, id := range note("api/tasks", "now", "when").Get("tasks.#.id").Array() {
		note("api/tasks/"+id.Str, "when")
		note("api/tasks/" + id.Str + "/runs")
	}
	for _, route := range []string{"api/instructions", garden + "/instructions"} {
		for _, version := range note(route).Get("earlier.#.version").Array() {
			note(route + "/" + version.Str)
		}
	}
	for _, id := range note("api/home/changes").Get("changes.#.id").Array() {
		note("api/home/changes/" + id.Str)
	}
	for _, route := range []string{"api/inbox", "api/settings", "api/workspaces", "api/plugins", garden + "/skills"} {
		note(route)
	}
	note("api/drafts/new", "at")
	note("api/sessions", "current")
	note("api/home/rules", "choices")
	note("api/notices", "home")
	note("api/mcp/servers/kept", "state", "status")
	download(garden + "/download?path=" + workspace.Token("notes.md"))
}

// without removes the named fields, at any depth.
func without(value any, names []string) any {
	switch value := value.(type) {
	case map[string]any:
		for _, name := range names {
			delete(value, name)
		}
		for _, field := range value {
			without(field, names)
		}
	case []any:
		for _, each := range value {
			without(each, names)
		}
	}
	return value
}

func sum(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }
