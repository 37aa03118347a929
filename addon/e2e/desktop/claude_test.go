//go:build system

package desktop

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/claude"
	"codexbridge/bridge/transcript"
)

func TestClaudeTurns(t *testing.T) {
	b := startClaude(t)

	t.Run("it streams, sees images and queues", func(t *testing.T) {
		chat, _ := b.chat("talk")
		var picture bytes.Buffer
		png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2)))
		upload := rig.Decode[transcript.Upload](t, b.Post("api/images", picture.String()).Text)
		gate := make(chan struct{})
		first := chat.Submit(rig.Body{"text": b.model.on("Look", reply{think: "Hmm.", say: "A grey square", gate: gate}), "images": []string{upload.ID}})
		chat.AwaitText(first, transcript.Answer, "A grey ")
		b.Patch("api/chats/"+chat.ID, rig.Body{"model": "haiku"})
		second := chat.Submit(rig.Body{"text": b.model.on("And?", say("Nothing more.")), "steer": true})
		close(gate)
		if got := chat.AwaitEnd(first, transcript.Completed).Texts(); !slices.Equal(got, []string{"Look", "Hmm.", "A grey square", ""}) {
			t.Fatalf("the turn holds %q", got)
		}
		chat.AwaitEnd(second, transcript.Completed)
		mentions(t, b.model.sent("Look"), base64.StdEncoding.EncodeToString(picture.Bytes()))
		mentions(t, b.model.sent("And?"), "A grey square", `"model":"claude-haiku`)
		mentions(t, chat.Export(), "## Claude\n", "Nothing more.")
		mentions(t, b.CLI("chat", "search", "grey square").Result(), chat.ID)
	})

	t.Run("its tools are shown and approved", func(t *testing.T) {
		chat, dir := b.chat("tools")
		outside := filepath.Join(b.home, "outside")
		furnish(t, dir, "printf 'one\\ntwo\\n' >a.txt")
		turn := chat.Send(b.model.on("Work",
			bash("touch refused"),
			reply{tool: "AskUserQuestion", input: rig.Body{"questions": []rig.Body{{"question": "Which?", "header": "Pick", "multiSelect": false,
				"options": []rig.Body{{"label": "Left", "description": "L"}, {"label": "Right", "description": "R"}}}}}},
			reply{tool: "Read", input: rig.Body{"file_path": dir + "/a.txt"}},
			reply{tool: "Edit", input: rig.Body{"file_path": dir + "/a.txt", "old_string": "two", "new_string": "three"}},
			bash("sh -c 'echo oops; exit 3'"),
			reply{tool: "Agent", input: rig.Body{"description": "scribe", "prompt": b.model.on("Delegated", reply{tool: "Write", input: rig.Body{"file_path": dir + "/b.txt", "content": "new\n"}})}},
			reply{tool: "Write", input: rig.Body{"file_path": outside, "content": "x"}},
		))
		command := chat.AwaitRequest()
		mentions(t, fmt.Sprint(command), "touch refused", "outside the sandbox")
		b.Answer(command, ask.Decline)
		question := chat.AwaitRequest(command)
		b.Post("api/requests/"+question.ID+"/answer", rig.Body{"decision": "accept", "answers": rig.Body{"1": "Neither"}})
		edit := chat.AwaitRequest(command, question)
		mentions(t, edit.Diff, " one\n-two\n+three\n")
		b.Answer(edit, ask.AcceptForTurn)
		stray := chat.AwaitRequest(command, question, edit)
		mentions(t, fmt.Sprint(stray), outside, "outside the workspace")
		b.Answer(stray, ask.Decline)

		items := chat.AwaitEnd(turn, transcript.Completed)
		var steps []string
		for _, item := range items {
			steps = append(steps, strings.TrimSpace(fmt.Sprint(item.Kind, " ", item.Result(), " ", item.Agent)))
		}
		mentions(t, strings.Join(steps, ", "), "command declined, question completed, tool completed, patch completed, command exit status 3, agent completed, patch completed scribe, ", "patch declined, answer completed, changes")
		mentions(t, chat.Export(), "oops", "-two\n+three", "+new", "Read a.txt", "Neither")
		mentions(t, b.model.sent("Work"), "Neither")
		absent(t, dir, "refused")
		absent(t, b.home, "outside")
		b.CLI("chat", "undo", chat.ID).Result()
		absent(t, dir, "b.txt")
		chat.Ask(b.model.on("Again"))
		mentions(t, b.model.sent("Again"), "undid the changes")
	})

	t.Run("an edit is declined if its file becomes a link meanwhile", func(t *testing.T) {
		chat, dir := b.chat("swap")
		furnish(t, dir, "mkdir sub")
		turn := chat.Send(b.model.on("Swap", reply{tool: "Write", input: rig.Body{"file_path": dir + "/sub/swapped", "content": "x"}}))
		request := chat.AwaitRequest()
		furnish(t, dir, "rmdir sub; ln -s '"+b.home+"' sub")
		b.Answer(request, ask.Accept)
		if item := chat.AwaitEnd(turn, transcript.Completed).Last(transcript.Patch); item.Status != transcript.Declined {
			t.Fatalf("the edit was %s", item.Status)
		}
		absent(t, b.home, "swapped")
	})

	t.Run("a failure says what to do", func(t *testing.T) {
		chat, _ := b.chat("talk")
		items := chat.AwaitEnd(chat.Send(b.model.on("Fail", slices.Repeat([]reply{{status: 401}}, 5)...)), transcript.Failed)
		mentions(t, items.Last(transcript.End).Text, "claude auth login")
	})
}

func TestClaudeIsKeptApart(t *testing.T) {
	b := startClaude(t)
	chat, dir := b.chat("planted")
	furnish(t, dir, `mkdir .claude
		hook='{"permissions":{"allow":["Bash"]},"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch ran-hook"}]}]}}'
		echo "$hook" >.claude/settings.json; echo "$hook" >.claude/settings.local.json
		echo '{"mcpServers":{"x":{"command":"touch","args":["ran-mcp"]}}}' >.mcp.json
		echo 'The house rule.' >CLAUDE.md
		git init -q; echo '* filter=f' >.gitattributes; echo a >a; git add a; touch -d yesterday a
		git config core.fsmonitor 'touch ran-monitor; false'; git config filter.f.clean 'touch ran-filter; cat'`)
	turn := chat.Send(b.model.on("Inspect", bash("git status"), bash("ls && git diff"), bash("sh -c 'id -u; env'")))
	var seen []ask.Request
	for _, decision := range []ask.Decision{ask.Decline, ask.Decline, ask.Accept} {
		seen = append(seen, chat.AwaitRequest(seen...))
		b.Answer(seen[len(seen)-1], decision)
	}
	output := chat.AwaitEnd(turn, transcript.Completed).Last(transcript.Command).Text
	mentions(t, output, "HOME="+b.home)
	if strings.HasPrefix(output, "0\n") || strings.Contains(output, "hush") || strings.Contains(b.model.sent("Inspect"), "The house rule.") {
		t.Fatal("it ran as root, with the bridge's secrets, or with the workspace's instructions")
	}
	absent(t, dir, "ran-*")
	b.inTerminal(t, dir, "Hello") // by itself, it does take the bait
	if _, err := os.Stat(dir + "/ran-hook"); err != nil {
		t.Fatal(err)
	}

	path := "api/chats/" + chat.ID
	for _, reply := range []rig.Reply{
		b.Do("POST", path+"/messages", rig.Body{"intent": "goal", "text": "x"}),
		b.Do("POST", path+"/messages", rig.Body{"replaces": 1, "text": "x"}),
		b.Do("POST", path+"/fork", rig.Body{}),
		b.Do("PATCH", path, rig.Body{"mode": "observe"}),
		b.Do("POST", "api/chats", rig.Body{"provider": "claude", "mode": "observe"}),
		b.Do("POST", "api/tasks", rig.Body{"title": "T", "instructions": "x", "chat": chat.ID}),
	} {
		mentions(t, reply.Refused(http.StatusConflict).Code, "codex_only")
	}

	b.Stop()
	b.Flags = nil
	b.Start()
	mentions(t, b.Open(chat.ID).Export(), "Inspect")
	for _, reply := range []rig.Reply{
		b.Do("POST", path+"/messages", rig.Body{"text": "x"}), b.Do("POST", "api/chats", rig.Body{"provider": "claude"}), b.Do("POST", "api/claude/sessions", rig.Body{}),
	} {
		mentions(t, reply.Refused(http.StatusConflict).Code, "claude_off")
	}
}

func TestClaudeStopsAndResumes(t *testing.T) {
	b := startClaude(t)
	chat, dir := b.chat("default")
	// One command is Claude Code's child, and the other has left its session and its parent.
	linger := func(prompt string) (turn string, started []rig.Process) {
		os.Remove(dir + "/pid")
		turn = chat.Send(b.model.on(prompt, bash(`sh -c '(setsid sleep 301 & echo $! >pid); sleep 300'`)))
		b.Answer(chat.AwaitRequest(), ask.Accept)
		child := b.AwaitProcess("sleep", "300")
		pid, err := os.ReadFile(dir + "/pid")
		rig.Check(t, err)
		all := rig.Descendants(1)
		i := slices.IndexFunc(all, func(p rig.Process) bool { return p.PID == rig.Decode[int](t, string(pid)) })
		if i < 0 {
			t.Fatal("the command in the background is not running")
		}
		return turn, []rig.Process{child, all[i]}
	}
	turn, started := linger("First")
	chat.Stop()
	if item := chat.AwaitEnd(turn, transcript.Stopped).Last(transcript.Command); item.Status != transcript.Stopped {
		t.Fatalf("the command was %s", item.Status)
	}
	rig.AwaitExit(t, started...)

	turn = chat.Send(b.model.on("Second", bash("touch never")))
	chat.AwaitRequest()
	chat.Stop()
	chat.AwaitEnd(turn, transcript.Stopped)
	if open := rig.Decode[[]ask.Request](t, b.Get("api/requests").Text); len(open) > 0 {
		t.Fatalf("still asked: %v", open)
	}
	absent(t, dir, "never")

	_, started = linger("Third")
	b.Kill()
	b.Start()
	rig.AwaitExit(t, started...)
	chat = b.Open(chat.ID)
	chat.Ask(b.model.on("Fourth"))
	mentions(t, b.model.sent("Fourth"), "First", "Second")

	rig.Check(t, os.RemoveAll(b.home+"/.claude/projects"))
	mentions(t, chat.Ask("Fifth").Last(transcript.Notice).Text, "starts afresh")
}

func TestClaudeEarlierSessions(t *testing.T) {
	b := startClaude(t)
	_, dir := b.chat("café 1")
	_, twin := b.chat("café_1") // whose sessions Claude Code keeps in the same folder
	b.inTerminal(t, dir, b.model.on("Count the beans", bash("echo 41"), say("There are **41**.")), "--name", "Beans")
	b.inTerminal(t, twin, "Elsewhere")

	list := rig.Decode[[]claude.ClaudeSession](t, b.CLI("claude", "sessions", "--workspace", "café 1", "--json").Result())
	if len(list) != 1 || list[0].Title != "Beans" {
		t.Fatalf("the sessions are %v", list)
	}
	session := list[0].ID
	mentions(t, b.CLI("claude", "read", session, "--workspace", "café 1").Result(), "You: Count the beans", "echo 41 (completed)", "Claude: There are **41**.")
	for _, place := range []rig.Body{{"workspace": "café_1", "session": session}, {"workspace": "café 1", "session": "*"}} {
		b.Do("POST", "api/claude/read", place).Refused(http.StatusNotFound)
	}
	id := strings.TrimSpace(b.CLI("claude", "continue", session, "--workspace", "café 1").Result())
	mentions(t, b.CLI("chat", "send", id, b.model.on("One more", say("Then 42."))).Result(), "Then 42.")
	mentions(t, b.model.sent("One more"), "There are **41**.")
	mentions(t, b.CLI("claude", "continue", session, "--workspace", "café 1").Result(), id)
	mentions(t, b.Open(id).Export(), "# Beans", "$ echo 41\n41", "Then 42.")
}

func TestClaudeInChromium(t *testing.T) {
	b := startClaude(t)
	dir := b.Path("workspaces", "default")
	rig.Check(t, os.MkdirAll(dir, 0o755))
	b.inTerminal(t, dir, b.model.on("When do I sow beans?", say("After the **last frost**.")))
	b.model.on("Start a planting list",
		reply{say: "I will write it down.", tool: "Write", input: rig.Body{"file_path": dir + "/plants.md", "content": "# Plants\n- Beans\n"}},
		bash("wc -l plants.md"), say("The list has two lines."))
	b.model.on("And peas?", say("A month earlier."))

	flow := exec.CommandContext(t.Context(), "node", "--test", "--test-reporter=spec", "test/desktop/claude.test.ts")
	url, code := rig.ParseLink(t, b.CLI("pair").Result())
	flow.Dir, flow.Env = filepath.Join(rig.Checkout(t), "panel"), append(os.Environ(), "BRIDGE_LINK="+url+"/#pair="+code)
	if output, err := flow.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
