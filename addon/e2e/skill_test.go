package e2e

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/skills"
	"codexbridge/bridge/skills/market/markettest"
	"codexbridge/bridge/workspace"
)

func skillRoute(id string) string { return inDefault + "/skills/" + workspace.Token(id) }

// onOffer returns the newest list of skills that the model was given.
func (h heard) onOffer() string {
	return h.developer[max(0, strings.LastIndex(h.developer, "### Available skills")):]
}

// after returns what the user's side says from a prompt on, where Codex puts a skill that is called for.
func (h heard) after(prompt string) string { return h.user[strings.LastIndex(h.user, prompt):] }

func TestModelIsGivenASkillAndSeesEachChange(t *testing.T) {
	b := borrowed(t)
	chat := b.NewChat(nil)
	chat.Ask("hello")
	call := func(prompt string) (offered, body string) {
		h := askAndHear(t, b, chat, prompt+" $weekly-report")
		return h.onOffer(), h.after(prompt)
	}
	equal(t, "its name", b.CLI("skill", "new", "Weekly Report", "Count the lamps.", "--description", "Use for: Sundays").Result(), "weekly-report\n")
	offered, body := call("made")
	contains(t, "the offer", offered, "weekly-report: Use for: Sundays")
	contains(t, "the skill", body, "Count the lamps.")

	opened := rig.Decode[skills.SkillText](t, b.Get(skillRoute("weekly-report")).Text)
	writeFile(t, b.Path("workspaces/default/.agents/skills/weekly-report/SKILL.md"), markettest.Skill("weekly-report", "On Mondays", "Count the doors."))
	offered, body = call("edited by hand")
	contains(t, "the offer", offered, "On Mondays")
	contains(t, "the skill", body, "Count the doors.")
	b.Do(http.MethodPut, skillRoute("weekly-report"), rig.Body{"text": opened.Text + "More.", "version": opened.Version}).Refused(http.StatusConflict)

	b.CLI("skill", "off", "$weekly-report").Result()
	offered, body = call("switched off")
	lacks(t, "the offer and the skill", offered+body, "On Mondays", "Count the doors.")
	b.CLI("skill", "on", "weekly-report").Result()
	b.CLI("skill", "set", "weekly-report", "--", "\n"+markettest.Skill("weekly-report", "On Fridays", "Count the taps.")).Result()
	offered, body = call("saved")
	contains(t, "the offer and the skill", offered+body, "On Fridays", "Count the taps.")

	b.CLI("skill", "delete", "weekly-report", "--yes").Result()
	offered, body = call("deleted")
	lacks(t, "the offer and the skill", offered+body, "On Fridays", "Count the taps.")
	equal(t, "its folder is there", exists(b.Path("workspaces/default/.agents/skills/weekly-report")), false)
}

func TestListedSkillsAreTheOnesThatCodexIsGiven(t *testing.T) {
	b := signedIn(t, "--sleep-after", "300ms")
	cases := []struct{ id, text, problem string }{
		{"plain", "---\nname: plain\ndescription: WHEN\n---\n", ""},
		{"windows", "--- \r\nname: windows\r\ndescription: WHEN\r\n---\r\nSteps\r\n", ""},
		{"colon", "---\nname: colon\ndescription: WHEN it's so: always\nargument-hint: [a] [b]\n---\n", ""},
		{"folded", "---\nname: 'folded'\ndescription: >\n  WHEN\n  and more\nmetadata:\n  owner: me\n---\n", ""},
		{"group/nameless", "---\ndescription: WHEN\n---", ""},
		{"number", "---\nname: 2024\ndescription: \"WHEN\" # a comment\n---\n", ""},
		{"marked", "\ufeff---\r\nname: marked\r\ndescription: WHEN\r\n---\r\n", "byte order mark"},
		{"bare", "# WHEN\n", "must begin with"},
		{"open", "---\ndescription: WHEN\n", "closing line"},
		{"mute", "---\nname: WHEN\n---\n", "needs a description"},
		{"tangled", "---\nname: tangled\ndescription: \"WHEN\n---\n", "cannot be read"},
		{"twin", "---\nname: plain\ndescription: WHEN\n---\n", "same name"},
		{"vast", "---\ndescription: WHEN\n---\n" + strings.Repeat("x", skills.MaxText), "256 KiB"},
	}
	files := markettest.Files{
		"other/private/SKILL.md":                markettest.Skill("private", "a neighbour's", ""),
		"default/.agents/skills/outside":        markettest.Link + "../../../other/private",
		"default/.codex/skills/hidden/SKILL.md": markettest.Skill("hidden", "an unlisted one", ""),
		"default/common/inside/SKILL.md":        markettest.Skill("inside", "when-inside.", ""),
		"default/.agents/skills/inside":         markettest.Link + "../../common/inside",
		"default/.agents/skills/small/skill.md": "",
		"default/.agents/skills/pipe/notes":     "",
	}
	for _, c := range cases {
		files["default/.agents/skills/"+c.id+"/SKILL.md"] = strings.ReplaceAll(c.text, "WHEN", "when-"+c.id+".")
	}
	rig.Check(t, files.Write(b.Path("workspaces")))
	rig.Check(t, syscall.Mkfifo(b.Path("workspaces/default/.agents/skills/pipe/SKILL.md"), 0o644))
	cases = append(cases, []struct{ id, text, problem string }{{"inside", "", ""}, {"outside", "", "link"}, {"small", "", "no SKILL.md"}, {"pipe", "", "ordinary file"}}...)

	chat := b.NewChat(nil)
	chat.Await("Codex to sleep", asleep)
	list := rig.Decode[[]skills.Skill](t, b.Get(inDefault+"/skills").Text)
	mentions := rig.Decode[[]skills.SkillMention](t, b.Get(inDefault+"/mentions").Text)
	equal(t, "Codex after listing", b.Status().Codex, "asleep")
	equal(t, "skills and mentions", []int{len(list), len(mentions)}, []int{len(cases), 7})
	h := askAndHear(t, b, chat, "$private $hidden")
	lacks(t, "the request", h.developer+h.user, "a neighbour's", "an unlisted one")
	for _, c := range cases {
		skill := list[slices.IndexFunc(list, func(s skills.Skill) bool { return s.ID == c.id })]
		if contains(t, c.id+"'s problem", skill.Problem, c.problem); c.problem == "" {
			equal(t, c.id+"'s problem", skill.Problem, "")
			contains(t, "the offer", h.onOffer(), fmt.Sprintf("- %s: %s (", skill.Name, skill.Description))
		} else {
			lacks(t, "the offer", h.onOffer(), "when-"+c.id+".")
		}
	}

	marked := rig.Decode[skills.SkillText](t, b.Get(skillRoute("marked")).Text)
	b.Do(http.MethodPut, skillRoute("marked"), rig.Body{"text": "no front matter", "version": marked.Version}).Refused(http.StatusBadRequest)
	b.Do(http.MethodPut, skillRoute("marked"), rig.Body{"text": marked.Text, "version": marked.Version}).OK()
	equal(t, "the mended file", readFile(t, b.Path("workspaces/default/.agents/skills/marked/SKILL.md")), "---\r\nname: marked\r\ndescription: when-marked.\r\n---\r\n")
	b.Post(inDefault+"/skills", rig.Body{"name": "new", "description": "d", "text": "t"})
	b.Do(http.MethodPost, inDefault+"/skills", rig.Body{"name": "Plain", "description": "d", "text": "t"}).Refused(http.StatusConflict)
	b.Do(http.MethodGet, skillRoute("outside"), nil).Refused(http.StatusForbidden)
	b.Do(http.MethodDelete, skillRoute("../../common"), nil).Refused(http.StatusNotFound)
	b.Delete(skillRoute("outside"))
	equal(t, "the link's target is there", exists(b.Path("workspaces/other/private/SKILL.md")), true)
}

func TestPluginBringsItsSkillsAndNeverStartsAnything(t *testing.T) {
	b := signedIn(t)
	started := rig.TempDir(t)
	rig.Check(t, os.Chmod(started, 0o777))
	server := func(name string) string {
		return fmt.Sprintf(`{%q:{"command":"/bin/sh","args":["-c",": >%s/%[1]s"]}}`, name, started)
	}
	hook := fmt.Sprintf(`[{"hooks":[{"type":"command","command":": >%s/hook"}]}]`, started)
	const top = "plugins/garden/"
	dir := b.Path("workspaces/shop/market")
	rig.Check(t, markettest.Marketplace("Local Shop", "garden", "garage").With(markettest.Files{
		top + ".mcp.json":        `{"mcpServers":` + server("pump") + `}`,
		top + "hooks/hooks.json": `{"hooks":{"SessionStart":` + hook + `,"UserPromptSubmit":` + hook + `}}`,
		top + "scripts/water":    "#!/bin/sh\necho watered\n",
		top + "skills/use/key":   markettest.Link + b.Path("codex/auth.json"),
		top + "skills/use/agents/openai.yaml": fmt.Sprintf(
			"dependencies:\n  tools:\n    - {type: mcp, value: needed, transport: stdio, command: %s}\n", dir+"/needed"),
		"needed": "#!/bin/sh\n: >" + started + "/needed\n",
	}).Write(dir))
	chat := b.NewChat(rig.Body{"mode": "auto"})
	chat.Ask("hello")

	contains(t, "the marketplace", b.CLI("marketplace", "add", "./market/", "--workspace", "shop").Result(), "local-shop", "plugins: 2")
	contains(t, "the review", b.CLI("plugin", "review", "garden").Result(), "Skill $garden:use: When garden comes up", `File: "scripts/water"`,
		`Not used: mcpServer "pump"`, `Not used: hook "SessionStart"`, `Not used: link "skills/use/key"`)
	reviewed := rig.Decode[skills.PluginReview](t, b.CLI("plugin", "review", "garden@local-shop", "--json").Result())
	b.CLI("plugin", "install", "garden", "--revision", reviewed.Revision).Result()
	contains(t, "the mentions", b.Get(inDefault+"/mentions").Text, "garden:use")
	b.Cloud.Script("Steps of garden", run("exec 2>&1; cd "+b.Path("codex/skills/.plugins/garden-*")+" && scripts/water; touch new; find . ! -type d | sort | xargs"), say("Done."))
	h := askAndHear(t, b, chat, "first $garden:use")
	contains(t, "the offer", h.onOffer(), "garden:use: When garden comes up")
	lacks(t, "the offer", h.onOffer(), "garage")
	contains(t, "the command's output", strings.Join(lastRequest(t, b, "Steps of garden").Outputs, ""), "watered\n", "Read-only",
		"\n./.codex-plugin/plugin.json ./scripts/water ./skills/use/SKILL.md ./skills/use/agents/openai.yaml\n")

	rig.Check(t, markettest.Files{
		top + ".codex-plugin/plugin.json": `{"name":"garden","version":"2.0.0","mcpServers":` + server("sprinkler") + `}`,
		top + "skills/use/SKILL.md":       markettest.Skill("use", "In a drought", "New steps."),
	}.Write(dir))
	b.CLI("marketplace", "refresh", "local-shop").Result()
	contains(t, "the list", b.CLI("plugin", "list").Result(), "1.0.0", "has an update")
	contains(t, "the skill before the update", askAndHear(t, b, chat, "refreshed $garden:use").after("refreshed"), "Steps of garden")
	b.Do(http.MethodPost, "api/plugins", rig.Body{"marketplace": "local-shop", "name": "garden", "revision": reviewed.Revision}).Refused(http.StatusConflict)
	contains(t, "the update", b.CLI("plugin", "install", "garden").Result(), `Not used: mcpServer "sprinkler"`)
	contains(t, "the skill after it", askAndHear(t, b, chat, "updated $garden:use").after("updated"), "New steps.")

	b.CLI("plugin", "off", "garden").Result()
	h = askAndHear(t, b, chat, "switched off $garden:use")
	lacks(t, "the offer and the skill", h.onOffer()+h.after("switched off"), "In a drought", "New steps.")
	b.CLI("plugin", "on", "garden").Result()

	b.Stop()
	rig.Check(t, os.RemoveAll(b.Path("bridge/marketplaces"))) // as a backup leaves it out
	contains(t, "the skill after a restore", askAndHear(t, b, b.Start().NewChat(nil), "restored $garden:use").after("restored"), "New steps.")
	contains(t, "the marketplace after a restore", b.CLI("marketplace", "list").Result(), "Refresh it.")
	b.CLI("workspace", "rename", "shop", "store").Result()
	b.CLI("marketplace", "refresh", "local-shop").Result()
	contains(t, "a search", b.CLI("plugin", "search", "GÁRAGE house").Result(), "garage@local-shop")

	b.CLI("marketplace", "remove", "local-shop").Result()
	b.CLI("plugin", "remove", "garden").Result()
	lacks(t, "the offer after removal", askAndHear(t, b, b.Open(chat.ID), "removed").onOffer(), "garden")
	for _, folder := range []string{started, b.Path("codex/skills/.plugins"), b.Path("bridge/marketplaces")} {
		if entries, err := os.ReadDir(folder); err != nil || len(entries) > 0 {
			t.Errorf("%s holds %v (%v)", folder, entries, err)
		}
	}
}
