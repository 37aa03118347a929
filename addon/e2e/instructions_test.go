package e2e

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/skills"
	"codexbridge/bridge/workspace"
)

var (
	inDefault = "api/workspaces/" + workspace.Token(workspace.Default)
	partLabel = regexp.MustCompile(`\AAGENTS.md, version \w+, part \d+:\n`)
)

// heard is what a request tells the model, in order.
type heard struct {
	developer, user string
	quoted          string // the parts of AGENTS.md, joined
}

func hear(request codextest.Request) (h heard) {
	for _, item := range gjson.GetBytes(request.Body, "input").ForEach {
		var text string
		for _, part := range item.Get("content.#.text").ForEach {
			text += part.Str + "\n"
		}
		switch {
		case item.Get("role").Str == "developer":
			h.developer += text
		case item.Get("role").Str == "user":
			h.user += text
		case strings.HasPrefix(item.Get("name").Str, "agents_md"):
			h.quoted += partLabel.ReplaceAllString(item.Get("output").Str, "")
		}
	}
	return h
}

// askAndHear runs a turn, and returns what the model was sent in it.
func askAndHear(t *testing.T, b *rig.Bridge, chat *rig.Chat, prompt string) heard {
	t.Helper()
	chat.Ask(prompt)
	requests := b.Cloud.Requests()
	return hear(requests[len(requests)-1])
}

func instruct(t *testing.T, b *rig.Bridge, route, text string) skills.Instructions {
	t.Helper()
	old := rig.Decode[skills.Instructions](t, b.Get(route).Text)
	return rig.Decode[skills.Instructions](t, b.Do(http.MethodPut, route, rig.Body{"text": text, "version": old.Version}).OK().Text)
}

func TestModelIsGivenInstructionsOnceAndSeesEachEdit(t *testing.T) {
	b := signedIn(t)
	chat, own := b.NewChat(nil), inDefault+"/instructions"
	lacks(t, "a chat with no instructions", askAndHear(t, b, chat, "hello").developer, "workspace_instructions")

	instruct(t, b, "api/instructions", "Answer in Dutch.")
	instruct(t, b, own, "[one]")
	h := askAndHear(t, b, chat, "second")
	contains(t, "the user's words", h.user, "Answer in Dutch.")
	contains(t, "the developer's words", h.developer, "The workspace's AGENTS.md is given")
	lacks(t, "what is said with authority", h.developer+h.user, "[one]")
	equal(t, "the workspace's instructions", h.quoted, "[one]")
	equal(t, "in another workspace", askAndHear(t, b, b.NewChat(rig.Body{"workspace": "other"}), "elsewhere").quoted, "")
	b.Cloud.Script("delegate", spawn("scout", "look about"), say("Sent."))
	chat.Ask("delegate")
	h = hear(lastRequest(t, b, "look about"))
	contains(t, "a sub-agent's instructions", h.user+h.quoted, "Answer in Dutch.", "[one]")

	b.Stop()
	chat = b.Start().Open(chat.ID)
	h = askAndHear(t, b, chat, "in a new Codex")
	equal(t, "after a restart", h.quoted, "[one]")
	equal(t, "copies of the global ones", strings.Count(h.user, "Answer in Dutch."), 1)

	writeFile(t, b.Path("workspaces/default/AGENTS.md"), "\ufeff[two]\r\n")
	instruct(t, b, "api/instructions", "Answer in Frisian.")
	h = askAndHear(t, b, chat, "after edits")
	equal(t, "after an edit by other means", h.quoted, "[one][two]\n")
	contains(t, "the user's words", h.user, "Answer in Frisian.")

	chat.AwaitEnd(chat.Submit(rig.Body{"text": "rerun", "replaces": chat.History().Last("user").Seq}), "completed")
	h = hear(lastRequest(t, b, "rerun"))
	equal(t, "after a rerun of the turn that brought them", h.quoted, "[one][two]\n")
	contains(t, "the user's words after a rerun", h.user, "Answer in Frisian.")
	equal(t, "in a fork", askAndHear(t, b, fork(b, chat.ID), "forked").quoted, "[one][two]\n")
	early := fork(b, chat.ID, "--through", fmt.Sprint(chat.History().Of("end")[0].Seq))
	equal(t, "in a fork from before them", askAndHear(t, b, early, "early").quoted, "[two]\n")

	rig.Check(t, os.Remove(b.Path("workspaces/default/AGENTS.md")))
	instruct(t, b, "api/instructions", "")
	h = askAndHear(t, b, chat, "after removal")
	contains(t, "the developer's words", h.developer, "The workspace has no AGENTS.md now")
	contains(t, "the user's words", h.user, "AGENTS.md instructions no longer apply")
	chat.AwaitEnd(chat.Submit(rig.Body{"intent": "compact"}), "completed")
	equal(t, "removed ones after compaction", askAndHear(t, b, chat, "compacted").quoted, "")
}

func TestInstructionsArriveWholeAtTheLimitAndOutlastCompaction(t *testing.T) {
	b := signedIn(t)
	long := func(word string) string {
		var text strings.Builder
		for i := 0; text.Len() < skills.MaxText-100; i++ {
			fmt.Fprintf(&text, "%s %d: 温度は", word, i)
		}
		return text.String() + strings.Repeat(".", skills.MaxText-text.Len())
	}
	global, own := long("Everywhere"), long("Küche")
	saved := instruct(t, b, inDefault+"/instructions", own)
	instruct(t, b, "api/instructions", global)
	b.Do(http.MethodPut, inDefault+"/instructions", rig.Body{"text": own + ".", "version": saved.Version}).Refused(http.StatusRequestEntityTooLarge)

	chat := b.NewChat(nil)
	whole := func(prompt string) {
		t.Helper()
		if h := askAndHear(t, b, chat, prompt); h.quoted != own || strings.Count(h.user, global) != 1 {
			t.Errorf("%s: %d of the workspace's %d bytes, and the global ones %d times", prompt, len(h.quoted), len(own), strings.Count(h.user, global))
		}
	}
	whole("first")
	whole("second")
	chat.AwaitEnd(chat.Submit(rig.Body{"intent": "compact"}), "completed")
	whole("after compaction")
}

func TestGoalTurnsAreGivenInstructionsAndTheirEdits(t *testing.T) {
	b := signedIn(t)
	instruct(t, b, "api/instructions", "Answer in Dutch.")
	instruct(t, b, inDefault+"/instructions", "[one]")
	b.Cloud.Script("Goal: tidy", think("Not yet briefed.").Paced(1, 300*time.Millisecond)) // Codex cuts it off, unless the briefing comes just as it asks
	b.Cloud.Script("take note of the workspace", say("At work").Hold("first", "."))
	chat := b.NewChat(nil)
	turn := chat.Submit(rig.Body{"intent": "goal", "text": "tidy"})
	chat.AwaitText(turn, "answer", "At work")
	h := hear(lastRequest(t, b, "take note"))
	equal(t, "in the goal's first turn", h.quoted, "[one]")
	contains(t, "the user's words", h.user, "Answer in Dutch.")

	instruct(t, b, inDefault+"/instructions", "[two]")
	b.Cloud.Script("take note of the workspace's current", codextest.CompleteGoal(), say("Tidy."))
	b.Cloud.Release("first")
	items := chat.AwaitEnd(turn, "completed")
	last := lastRequest(t, b, "take note")
	equal(t, "in its second turn", hear(last).quoted, "[one][two]")
	equal(t, "copies of the objective", strings.Count(string(last.Body), `"name":"goal_objective"`), 1)
	equal(t, "answers", items.Of("answer").Texts(), []string{"At work.", "Tidy."})
	equal(t, "messages", len(items.Of("user")), 1)
}

func TestUnusableInstructionsAreNamedAndNotHandedOver(t *testing.T) {
	b := signedIn(t)
	chat, file := b.NewChat(nil), b.Path("workspaces/default/AGENTS.md")
	writeFile(t, b.Path("workspaces/other/secret"), "the neighbour's secret")
	for why, plant := range map[string]func() error{
		"through a link": func() error { return os.Symlink("../other/secret", file) },
		"a pipe":         func() error { return syscall.Mkfifo(file, 0o644) },
		"256 KiB":        func() error { return os.WriteFile(file, []byte(strings.Repeat("secret ", 40_000)), 0o644) },
	} {
		rig.Check(t, plant())
		contains(t, "the notice", chat.Ask(why).Of("notice").String(), "was not given this workspace's AGENTS.md", why)
		lacks(t, "the request", string(lastRequest(t, b, why).Body), "neighbour's secret", "secret secret")
		shown := rig.Decode[skills.Instructions](t, b.Get(inDefault+"/instructions").Text)
		contains(t, "the page's problem", shown.Problem, why)
		equal(t, "saving over it fails", b.Do(http.MethodPut, inDefault+"/instructions", rig.Body{"text": "new", "version": shown.Version}).StatusCode >= 400, true)
		rig.Check(t, os.Remove(file))
	}

	writeFile(t, b.Path("workspaces/default/CLAUDE.md"), "shared\r\n")
	rig.Check(t, os.Symlink("CLAUDE.md", file))
	instruct(t, b, inDefault+"/instructions", "shared\nand edited\n")
	equal(t, "the file behind a link that stays inside", readFile(t, b.Path("workspaces/default/CLAUDE.md")), "shared\r\nand edited\r\n")
	equal(t, "what the model is given", askAndHear(t, b, chat, "linked").quoted, "shared\nand edited\n")
}

func TestSixteenEarlierInstructionsCanBeRestored(t *testing.T) {
	b := prepared(t).Start()
	b.Post("api/workspaces", rig.Body{"name": "Küche #1"})
	route := "api/workspaces/" + workspace.Token("Küche #1") + "/instructions"
	for i := range 17 {
		instruct(t, b, route, fmt.Sprint("text ", i))
	}
	stale := rig.Decode[skills.Instructions](t, b.Get(route).Text)
	writeFile(t, b.Path("workspaces/Küche #1/AGENTS.md"), "by hand")
	equal(t, "a stale save", b.Do(http.MethodPut, route, rig.Body{"text": "lost", "version": stale.Version}).Refused(http.StatusConflict).Code, "changed")
	instruct(t, b, route, "latest")

	b.CLI("workspace", "rename", "Küche #1", "kitchen").Result()
	cli := func(args ...string) string {
		return b.CLI(append([]string{"instructions", "--workspace", "kitchen"}, args...)...).Result()
	}
	earlier := rig.Decode[[]skills.InstructionVersion](t, cli("history", "--json"))
	equal(t, "earlier versions", len(earlier), 16)
	contains(t, "the newest", cli("diff", earlier[0].Version), "-latest", "+by hand")
	cli("restore", earlier[15].Version)
	equal(t, "the oldest, restored", cli("show"), "text 2")
	contains(t, "the one that it replaced", cli("diff", strings.Fields(cli("history"))[0]), "+latest")
	equal(t, "the global ones", b.CLI("instructions", "show").Result(), "")

	b.CLI("workspace", "delete", "kitchen", "--yes").Result()
	b.CLI("workspace", "new", "kitchen").Result()
	equal(t, "the history of a new workspace of that name", cli("history"), "")
}
