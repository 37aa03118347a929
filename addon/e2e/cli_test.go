package e2e

import (
	"net/http"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/codex/codextest"
)

func newChat(b *rig.Bridge, flags ...string) string {
	return strings.TrimSuffix(b.CLI(append([]string{"chat", "new"}, flags...)...).Result(), "\n")
}

// The JSON is read into maps here, because scripts rely on these very keys.
func TestCommandLineKeepsItsFixedNames(t *testing.T) {
	b := prepared(t).Start()
	b.Stream().Await("readiness", ready)
	status := func() []any {
		fields := rig.Decode[map[string]any](t, b.CLI("status", "--json").Result())
		return []any{fields["ready"], fields["reason"], fields["signedIn"]}
	}
	equal(t, "status", status(), []any{true, "", false})
	contains(t, "login's output", b.CLI("login").Result(), b.Cloud.URL+"/codex/device", codextest.UserCode)
	equal(t, "status", status(), []any{true, "", true})
	equal(t, "an empty list", strings.TrimSpace(b.CLI("chat", "list", "--json").Result()), "[]")

	id := newChat(b, "--workspace", "garden", "--mode", "auto")
	equal(t, "the workspace is there", exists(b.Path("workspaces/garden")), true)
	b.Cloud.Script("Water the roses", think("They look dry."), run("touch watered"), say("They are ").Hold("seen", "watered."))
	send := b.CLI("chat", "send", id, "Water the roses")
	send.AwaitOutput("They are ")
	b.Cloud.Release("seen")
	equal(t, "stdout", send.Result(), "They are watered.\n")
	contains(t, "stderr", send.Stderr.String(), "touch watered")
	equal(t, "the command wrote", exists(b.Path("workspaces/garden/watered")), true)

	piped := rig.Spawn(t, nil, strings.NewReader("From\nstdin"), b.Bridge, "chat", "send", "--data", b.Data, id, "-")
	equal(t, "stdout", piped.Result(), codextest.DefaultAnswer+"\n")
	equal(t, "the prompt", lastRequest(t, b, "stdin").Prompt, "From\nstdin")

	chats := rig.Decode[[]map[string]any](t, b.CLI("chat", "list", "--json").Result())
	if len(chats) != 1 || chats[0]["id"] != id || chats[0]["title"] != "Water the roses" {
		t.Errorf("chats: %v", chats)
	}
	export := b.CLI("chat", "export", id).Result()
	contains(t, "the export", export, "Water the roses", "touch watered", "They are watered.", "From\nstdin")
	equal(t, "the panel's export", b.Open(id).Export(), export)

	b.CLI("logout").Result()
	equal(t, "status", status(), []any{true, "", false})
}

func TestSendExitsZeroOnlyIfTheTurnCompleted(t *testing.T) {
	b := signedIn(t)
	id := newChat(b)
	b.Cloud.Script("fail", codextest.Fail(http.StatusBadRequest, "invalid_request_error", "Not today."))
	failed := b.CLI("chat", "send", id, "fail")
	equal(t, "exit code of a failed turn", failed.Wait(), 1)
	equal(t, "stdout", failed.Stdout.String(), "")
	contains(t, "stderr", failed.Stderr.String(), "Not today.")

	b.Cloud.Script("dawdle", say("So far").Hold("never", ""))
	for how, end := range []func(){func() { b.CLI("chat", "stop", id).Result() }, b.Kill} {
		send := b.CLI("chat", "send", id, "dawdle")
		send.AwaitOutput("So far")
		end()
		equal(t, "exit code after "+[]string{"Stop", "the server's death"}[how], send.Wait(), 1)
	}
}

func TestRequestIsAnsweredFromTheCommandLine(t *testing.T) {
	b := borrowed(t)
	b.Cloud.Script("work", run("touch made"), say("Done."))
	chat := b.NewChat(nil)
	send := b.CLI("chat", "send", chat.ID, "work")
	request := chat.AwaitRequest()

	equal(t, "the list", rig.Decode[[]ask.Request](t, b.CLI("request", "list", "--json").Result()), []ask.Request{request})
	b.CLI("request", "answer", request.ID, "accept").Result()
	equal(t, "stdout", send.Result(), "Done.\n")
	equal(t, "the command ran", exists(b.Path("workspaces/default/made")), true)
	equal(t, "exit code of a second answer", b.CLI("request", "answer", request.ID, "decline").Wait(), 1)
}

func TestCommandLineMistakesAreNamed(t *testing.T) {
	b := prepared(t)
	fails := func(cause string, args ...string) {
		t.Helper()
		command := b.CLI(args...)
		if command.Wait() == 0 {
			t.Errorf("%q succeeded", args)
		}
		equal(t, "stdout", command.Stdout.String(), "")
		contains(t, "the message of "+strings.Join(args, " "), strings.ToLower(command.Stderr.String()), cause)
	}
	contains(t, "the help", b.CLI("--help").Result(), "serve", "status", "login", "chat")
	contains(t, "the version", b.CLI("--version").Result(), "codex-bridge")
	fails("codex-bridge serve", "status")
	fails("frobnicate", "frobnicate")
	fails("frobnicate", "chat", "frobnicate")
	fails("parallel", "serve", "--listen", "127.0.0.1:0", "--max-parallel-turns", "17")

	b.Start().Stream().Await("the account to be known", func(v rig.View) bool { return v.Account.State == "signedOut" })
	fails("mode", "chat", "new", "--mode", "root")
	fails("workspace", "chat", "new", "--workspace", "../up")
	fails("chat", "chat", "export", "unknown")
	fails("chat", "chat", "send", "unknown", "hello")
	fails("sign in", "chat", "send", newChat(b), "hello")
}
