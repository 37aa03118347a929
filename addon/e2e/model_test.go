package e2e

import (
	"net/http"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/account"
	"codexbridge/bridge/codex/codextest"
)

const (
	liveSearch   = `"external_web_access":true`
	cachedSearch = `"external_web_access":false`
)

// field returns one member of a request's body, or nil.
func field(t *testing.T, request codextest.Request, name string) any {
	t.Helper()
	return rig.Decode[rig.Body](t, string(request.Body))[name]
}

func TestTiersAndUnlistedModelsReachTheModelOrSayWhyNot(t *testing.T) {
	b := borrowed(t)
	contains(t, "the models", strings.Join(strings.Fields(b.CLI("models").Result()), " "),
		"demo-large (default) low, medium, high default, fast, ultrafast demo-small low, medium default, fast demo-classic")
	chat := b.NewChat(nil)
	for _, c := range []struct {
		model, tier string
		sent        any
		notice      string
	}{
		{"", "fast", "priority", ""},
		{"", "default", nil, ""},
		{"", "ultrafast", "ultrafast", ""},
		{"demo-small", "ultrafast", nil, "Demo Small has no ultrafast tier"},
		{"gpt-unlisted", "default", nil, "gpt-unlisted"},
	} {
		b.CLI("chat", "set", chat.ID, "--model", c.model, "--tier", c.tier).Result()
		notices := strings.Join(chat.Ask("hello").Of("notice").Texts(), "\n")
		equal(t, c.model+" "+c.tier, []any{field(t, lastRequest(t, b, "hello"), "service_tier"), notices == ""}, []any{c.sent, c.notice == ""})
		contains(t, "the notices", notices, c.notice)
	}
	equal(t, "the unlisted model", lastRequest(t, b, "hello").Model, "gpt-unlisted")
	contains(t, "a new chat's warning", b.NewChat(rig.Body{"model": "gpt-other"}).Ask("hello").Last("notice").Text, "gpt-other")
	equal(t, "Daybreak where it is not offered", b.Do(http.MethodPatch, chat.Path, rig.Body{"daybreak": "on"}).Refused(http.StatusConflict).Code, "no_daybreak")
}

func TestDaybreakAsksEachTurnForTheModelsProgram(t *testing.T) {
	b := prepared(t)
	efforts := []string{"low"}
	b.Cloud.SetModels(
		codextest.Model{ID: "both", Efforts: efforts, Programs: []string{"standard", "daybreak_red", "daybreak_blue"}},
		codextest.Model{ID: "red", Efforts: efforts, Programs: []string{"daybreak_red"}},
		codextest.Model{ID: "gpt-daybreak-blue-latest", Efforts: efforts, Programs: []string{"daybreak_blue"}, Hidden: true},
		codextest.Model{ID: "hidden", Efforts: efforts, Hidden: true},
	)
	b.Start().SignIn()
	offered := rig.Decode[account.Account](t, b.Get("api/account").Text)
	equal(t, "offered, models, alias", []any{offered.Daybreak, len(offered.Models), offered.Model("gpt-daybreak-blue-latest").Alias}, []any{true, 3, true})
	lacks(t, "the list", b.CLI("models").Result(), "latest")

	chat := b.NewChat(nil)
	program := func(prompt string) any {
		programs, _ := field(t, lastRequest(t, b, prompt), "access_programs").(rig.Body)
		return programs["cyber"]
	}
	for _, c := range []struct {
		flags string
		sent  any
	}{{"", nil}, {"--daybreak on", "daybreak_blue"}, {"", "daybreak_blue"}, {"--model red", "daybreak_red"}, {"--model both --daybreak off", "standard"}, {"--daybreak on", "daybreak_blue"}} {
		b.CLI(append([]string{"chat", "set", chat.ID}, strings.Fields(c.flags)...)...).Result()
		chat.Ask("hello")
		equal(t, "after "+c.flags, program("hello"), c.sent)
	}
	b.Cloud.Script("Goal: audit", completeGoal)
	notices := chat.AwaitEnd(chat.Submit(rig.Body{"intent": "goal", "text": "audit"}), "completed").Of("notice")
	equal(t, "a goal's program", program("Goal: audit"), nil)
	contains(t, "the notices", notices.String(), "cannot ask for Daybreak")
}

func TestWebSearchIsCachedUnlessTheChatEnablesLiveSearch(t *testing.T) {
	b := signedIn(t)
	b.Cloud.Script("look it up", codextest.Search("frost tonight"), say("No frost."))
	b.Cloud.Script("by script", codextest.Search("rain tomorrow").InCodeMode())
	classic, coded := b.NewChat(rig.Body{"model": "demo-classic"}), b.NewChat(nil)
	send := b.CLI("chat", "send", classic.ID, "look it up")
	send.Result()
	contains(t, "stderr", send.Stderr.String(), "frost tonight")
	contains(t, "the export", classic.Export(), "Web search: frost tonight")
	contains(t, "the tools", string(lastRequest(t, b, "look it up").Body), cachedSearch)
	contains(t, "the chat's options", b.CLI("chat", "set", classic.ID, "--live-search").Result(), "Search:    live")
	classic.Ask("fetch it")
	contains(t, "the tools with liveSearch", string(lastRequest(t, b, "fetch it").Body), liveSearch)
	equal(t, "the activity", coded.Ask("by script").Last("search").Title, "rain tomorrow")
	contains(t, "the result", lastRequest(t, b, "by script").Outputs[0], codextest.SearchResult)

	equal(t, "the setting", b.CLI("settings", "--web-search=false").Result(), "Web search: false\n")
	classic.Ask("offline")
	lacks(t, "the tools", string(lastRequest(t, b, "offline").Body), `"type":"web_search"`)
	equal(t, "searches while it is off", len(coded.Ask("by script").Of("search")), 0)

	b.Do(http.MethodPut, "api/settings", rig.Body{"webSearch": true}).OK()
	expectSaidOnce(t, b, classic, "look it up", "fetch it", "offline")
	contains(t, "the tools", string(lastRequest(t, b, "What was said?").Body), liveSearch)

	b.Patch(classic.Path, rig.Body{"liveSearch": false})
	classic.Ask("cached again")
	contains(t, "the tools without liveSearch", string(lastRequest(t, b, "cached again").Body), cachedSearch)
}
