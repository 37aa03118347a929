package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
)

func noRequests(v rig.View) bool { return len(v.Requests) == 0 }

func TestModesDecideWhatIsAskedAndWritten(t *testing.T) {
	b := borrowed(t)
	b.Cloud.Script("change", run("touch by-command"), addFile("by-patch", "x"), run("rm -rf doomed"), say("Done."))
	for mode, want := range map[string]struct {
		requests int
		changes  bool
	}{"observe": {0, false}, "edit": {3, true}, "auto": {0, true}} {
		dir := b.Path("workspaces", mode)
		writeFile(t, dir+"/doomed/file", "")
		chat := b.NewChat(rig.Body{"workspace": mode, "mode": mode})
		_, asked := chat.AcceptAll(chat.Send("change"))
		equal(t, mode+": requests", len(asked), want.requests)
		equal(t, mode+": the command wrote", exists(dir+"/by-command"), want.changes)
		equal(t, mode+": the patch wrote", exists(dir+"/by-patch"), want.changes)
		equal(t, mode+": the folder went", !exists(dir+"/doomed"), want.changes)
	}
}

func TestEditAsksOnlyAboutWhatDoesMoreThanRead(t *testing.T) {
	b := borrowed(t)
	writeFile(t, b.Path("workspaces/default/notes"), "one\ntwo\n")
	chat := b.NewChat(nil)
	equal(t, "a new chat's mode", chat.View().Chat.Mode, "edit")

	b.Cloud.Script("read", run("ls"), run("cat notes"), run("grep -n two notes | head -1").InCodeMode())
	turn, asked := chat.AcceptAll(chat.Send("read"))
	equal(t, "requests", asked, nil)
	equal(t, "output", turn.Of("command").Texts(), []string{"notes\n", "one\ntwo\n", "2:two\n"})

	b.Cloud.Script("write", run("cat notes >copy"), run("ls $(touch made)"), run("find . -name copy -delete"), run("cat notes; touch also"))
	_, asked = chat.AcceptAll(chat.Send("write"))
	equal(t, "requests", len(asked), 4)
}

func TestModeChangeAppliesToTheNextTurn(t *testing.T) {
	b := borrowed(t)
	b.Cloud.Script("write", say("About to ").Hold("changed", "write."), run("echo line >>log"))
	chat := b.NewChat(rig.Body{"mode": "auto"})
	turn := chat.Send("write")
	chat.AwaitText(turn, "answer", "About to ")
	b.Patch(chat.Path, rig.Body{"mode": "observe"})
	b.Cloud.Release("changed")
	chat.AwaitEnd(turn, "completed")

	blocked := chat.Ask("write").Last("command")
	equal(t, "the command in Observe", blocked.Status, "failed")
	contains(t, "its output", blocked.Text, "Read-only file system")
	equal(t, "the file", readFile(t, b.Path("workspaces/default/log")), "line\n")
}

func TestRequestShowsExactlyWhatItIsFor(t *testing.T) {
	b := borrowed(t)
	const command = `printf '%s\n' "it's" $((1 + 1)) >made`
	b.Cloud.Script("work", run(command).Escalated("To count."), addFile("50% café.txt", "hello"), say("Done."))
	chat := b.NewChat(nil)
	turn := chat.Send("work")

	first := chat.AwaitRequest()
	equal(t, "kind", first.Kind, ask.Command)
	equal(t, "command", first.Command, command)
	contains(t, "the reason", first.Reason, "To count.")
	equal(t, "a later tab's request", b.Open(chat.ID).AwaitRequest(), first)
	decided := time.Now()
	b.Answer(first, ask.Decline)

	second := chat.AwaitRequest(first)
	equal(t, "kind", second.Kind, ask.Patch)
	contains(t, "the diff", second.Diff, "--- /dev/null", "50% café.txt", "\n+hello\n")
	b.Answer(second, ask.Decline)

	items := chat.AwaitEnd(turn, "completed")
	equal(t, "the command", items.Last("command").Status, "declined")
	equal(t, "its time counts from the answer", items.Last("command").At.After(decided), true)
	equal(t, "the patch", items.Last("patch").Status, "declined")
	equal(t, "something was written", exists(b.Path("workspaces/default/made")) || exists(b.Path("workspaces/default/50% café.txt")), false)
}

func TestAcceptedCommandThatTheSandboxBlocksShowsAsFailed(t *testing.T) {
	b := borrowed(t)
	b.Cloud.Script("work", run("mkdir .codex/rules"), say("Done."))
	chat := b.NewChat(nil)
	turn, asked := chat.AcceptAll(chat.Send("work"))
	equal(t, "requests", len(asked), 1)
	equal(t, "the command", turn.Last("command").Status, "failed")
	contains(t, "its output", turn.Last("command").Text, "Read-only file system")
}

func TestAcceptForTurnCoversThatTurnAlone(t *testing.T) {
	b := borrowed(t)
	writeFile(t, b.Path("workspaces/theirs/file"), "")
	b.NewChat(rig.Body{"workspace": "theirs"}).Ask("hello")
	b.Cloud.Script("work", run("touch one"), addFile("two", "x"), addFile("../theirs/planted", "x"), run("touch three"))
	chat := b.NewChat(nil)
	turn := chat.Send("work")
	first := chat.AwaitRequest()
	b.Answer(first, ask.AcceptForTurn)
	chat.AwaitEnd(turn, "completed")
	for _, name := range []string{"one", "two", "three"} {
		equal(t, "wrote "+name, exists(b.Path("workspaces/default", name)), true)
	}
	equal(t, "wrote the other workspace", exists(b.Path("workspaces/theirs/planted")), false)

	chat.Send("work")
	equal(t, "the next turn's request", chat.AwaitRequest(first).Command, "touch one")
}

func TestFirstAnswerWins(t *testing.T) {
	b := borrowed(t)
	b.Cloud.Script("work", run("echo ran >>log"))
	chat := b.NewChat(nil)
	turn := chat.Send("work")
	path := "api/requests/" + chat.AwaitRequest().ID + "/answer"

	answer := func(device int) rig.Body {
		return rig.Body{"requestId": fmt.Sprint("device-", device), "decision": []ask.Decision{ask.Accept, ask.Decline}[device%2]}
	}
	replies := atOnce(t, 6, func(device int) (rig.Reply, error) { return b.Try(http.MethodPost, path, answer(device)) })
	var winners []int
	for device, reply := range replies {
		if reply.StatusCode == http.StatusNoContent {
			winners = append(winners, device)
		} else {
			equal(t, "a latecomer's code", reply.Refused(http.StatusConflict).Code, "already_answered")
		}
	}
	if len(winners) != 1 {
		t.Fatalf("devices %v won, want one", winners)
	}
	chat.AwaitEnd(turn, "completed")
	equal(t, "the command ran", exists(b.Path("workspaces/default/log")), answer(winners[0])["decision"] == ask.Accept)
}

// A device that lost the reply sends its answer again.
func TestRepeatedAnswerAppliesOnce(t *testing.T) {
	b := borrowed(t)
	b.Cloud.Script("work", run("echo ran >>log"), run("echo ran >>log"))
	chat := b.NewChat(nil)
	turn := chat.Send("work")
	first := chat.AwaitRequest()
	accept := func() {
		b.Post("api/requests/"+first.ID+"/answer", rig.Body{"requestId": "tap", "decision": ask.Accept})
	}
	accept()
	second := chat.AwaitRequest(first)
	accept()
	b.Answer(second, ask.Decline)
	chat.AwaitEnd(turn, "completed")
	accept()
	equal(t, "the log", readFile(t, b.Path("workspaces/default/log")), "ran\n")
}

func TestStopWithdrawsTheRequest(t *testing.T) {
	b := borrowed(t)
	b.Cloud.Script("work", run("touch made"))
	chat := b.NewChat(nil)
	turn := chat.Send("work")
	request := chat.AwaitRequest()
	chat.Stop()
	chat.AwaitEnd(turn, "stopped")
	chat.Await("the request to go", noRequests)

	b.Do(http.MethodPost, "api/requests/"+request.ID+"/answer", rig.Body{"requestId": "late", "decision": ask.Accept}).Refused(http.StatusNotFound)
	chat.Ask("next")
	equal(t, "the command ran", exists(b.Path("workspaces/default/made")), false)
}

// atOnce makes n calls side by side.
func atOnce(t *testing.T, n int, call func(i int) (rig.Reply, error)) []rig.Reply {
	t.Helper()
	replies, errs := make([]rig.Reply, n), make([]error, n)
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() { replies[i], errs[i] = call(i) })
	}
	calls.Wait()
	rig.Check(t, errors.Join(errs...))
	return replies
}
