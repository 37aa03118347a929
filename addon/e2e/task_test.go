package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/task"
	"codexbridge/bridge/transcript"
)

// A savedTask is a task as a test drives it.
type savedTask struct {
	t        *testing.T
	b        *rig.Bridge
	id, path string
}

func saveTask(t *testing.T, b *rig.Bridge, instructions string, flags ...string) savedTask {
	t.Helper()
	id := strings.TrimSpace(b.CLI(append([]string{"task", "new", "A task", instructions}, flags...)...).Result())
	return savedTask{t, b, id, "api/tasks/" + id}
}

func (s savedTask) read() task.TaskDetail {
	return rig.Decode[task.TaskDetail](s.t, s.b.Get(s.path).Text)
}

func (s savedTask) start() savedTask {
	s.b.Post(s.path+"/runs", rig.Body{})
	return s
}

// await returns the latest run once it has this outcome, and fails if it ends with another.
func (s savedTask) await(want task.RunOutcome) (last task.TaskRun) {
	s.t.Helper()
	rig.Eventually(s.t, "a run that is "+string(want), func() bool {
		run := s.read().Last
		if run == nil {
			return false
		} else if last = *run; last.Outcome != want && !last.Outcome.Open() {
			s.t.Fatalf("the run is %+v, want %s", last, want)
		}
		return last.Outcome == want && (last.Chat != "" || !want.Open())
	})
	return last
}

func TestTaskPreviewNeedsNoServer(t *testing.T) {
	b := prepared(t)
	preview := func(line, zone, after, count string) *rig.Command {
		return b.CLI("task", "preview", "--cron", line, "--zone", zone, "--after", after, "--count", count)
	}
	equal(t, "a time in the gap", preview("30  2 * * SAT-7", "America/Chicago", "2027-03-13T00:00:00Z", "3").Result(),
		"2027-03-13T02:30:00-06:00\n2027-03-14T03:00:00-05:00\n2027-03-20T02:30:00-05:00\n")
	equal(t, "a time that comes twice", preview("30 1 * * *", "America/Chicago", "2027-11-07T00:00:00-05:00", "2").Result(),
		"2027-11-07T01:30:00-05:00\n2027-11-08T01:30:00-06:00\n")
	for words, command := range map[string]*rig.Command{
		"hour field": preview("0 24 * * *", "UTC", "", "1"), "--zone": preview("@daily", "Chicago", "", "1"),
		"--after": preview("@daily", "UTC", "tomorrow", "1"), "--count": preview("@daily", "UTC", "", "0"),
	} {
		equal(t, "the exit code", command.Wait(), 1)
		contains(t, "the message", command.Stderr.String(), words)
	}
}

func TestTasksFromTheCommandLine(t *testing.T) {
	b := prepared(t)
	b.Env = []string{"TZ=America/Chicago"}
	b.Start()
	saved := saveTask(t, b, "- check the ferns", "--at", "7:00")
	equal(t, "the next run", saved.read().Next.Format("15:04")+" "+saved.read().Zone, "07:00 America/Chicago")
	for _, c := range []struct{ flags, want string }{
		{"--days|Mon, thursday", "Every Mon, Thu at 07:00"}, {"--at|7pm", "Every Mon, Thu at 19:00"}, {"--day|last", "last day of the month at 19:00"},
		{"--repeat|Weekdays", "Weekdays at 19:00"}, {"--every|1 hour 30 min", "Every 90 minutes"}, {"--cron|@daily", "line @daily"},
		{"--date|2099-1-2|--at|8", "Once, on 2 Jan 2099 at 08:00"}, {"--repeat|none|--title|Ferns", "Only by hand"},
		{"--every|15", "--every: it takes a length of time"}, {"--every|90s", "whole minutes"}, {"--at|25:00", "The time must"},
		{"--limit|0", "The time limit is 1 second"}, {"--limit|1.5s", "--limit: it takes whole seconds"}, {"--limit|1.1h", "1h6m0s"},
		{"--every|60.4s", "whole minutes"}, {"--daily-cap|0", "above zero"}, {"--live-search", "Search:    live"},
		{"--cron|@daily|--at|7", "--at does not go with"}, {"--entity|light.a", "--home-url"}, {"--schema|{", "--schema"},
	} {
		command := b.CLI(append([]string{"task", "set", saved.id}, strings.Split(c.flags, "|")...)...)
		command.Wait()
		contains(t, c.flags, command.Stdout.String()+command.Stderr.String(), c.want)
	}

	run := b.CLI("task", "run", saved.id, "--wait")
	equal(t, "the exit code of a run that fails", run.Wait(), 1)
	contains(t, "the history", b.CLI("task", "history", saved.id).Result(), "failed", "Not signed in")
	b.CLI("task", "pause", saved.id).Result()
	contains(t, "the list", b.CLI("task", "list").Result(), saved.id, "paused", "Ferns")
	equal(t, "the exit code without --yes", b.CLI("task", "delete", saved.id).Wait(), 1)
	b.CLI("task", "delete", saved.id, "--yes").Result()
	b.Do(http.MethodGet, saved.path, nil).Refused(http.StatusNotFound)
}

func TestTaskSearchIsLiveOnlyWithItsSwitch(t *testing.T) {
	b := signedIn(t)
	liveChat := b.NewChat(rig.Body{"liveSearch": true})
	for prompt, testCase := range map[string]struct {
		flags        []string
		expectedLive bool
	}{
		"search by default":         {nil, false},
		"search in a live chat":     {[]string{"--chat", liveChat.ID}, false},
		"search with the switch on": {[]string{"--live-search"}, true},
	} {
		saveTask(t, b, prompt, append(testCase.flags, "--model", "demo-classic")...).start().await(task.Completed)
		equal(t, "live search for "+prompt, strings.Contains(string(lastRequest(t, b, prompt).Body), liveSearch), testCase.expectedLive)
	}
}

func TestATaskRunsOnItsOwnTerms(t *testing.T) {
	b := signedIn(t)

	// In Observe unless it says otherwise.
	b.Cloud.Script("make a file", run("echo x > made"), say("Tried."))
	chat := b.NewChat(rig.Body{"mode": "auto"})
	saveTask(t, b, "make a file", "--chat", chat.ID).start().await(task.Completed)
	equal(t, "the file, after Observe", exists(b.Path("workspaces/default/made")), false)
	chat.Ask("make a file")
	equal(t, "the file, after the chat's own turn", exists(b.Path("workspaces/default/made")), true)
	saved := saveTask(t, b, "make a file", "--mode", "auto", "--workspace", "garden", "--effort", "high")
	b.CLI("task", "run", saved.id, "--wait", "--var", "room=a, b=c").Result()
	equal(t, "the file, after Full auto", exists(b.Path("workspaces/garden/made")), true)
	request := lastRequest(t, b, `{"room":"a, b=c"}`)
	equal(t, "the reasoning level", request.Effort, "high")
	contains(t, "the request", string(request.Body), "unattended run", "untrusted data")

	// With a JSON answer, which the chat's next turn is not held to.
	b.Cloud.Script("count them", say(`{"ferns": 3}`))
	last := saveTask(t, b, "count them", "--schema", `{"type": "object", "properties": {"ferns": {"type": "integer"}}}`).start().await(task.Completed)
	contains(t, "the request", string(lastRequest(t, b, "count them").Body), `"strict":true`, `"required":["ferns"]`)
	b.Open(last.Chat).Ask("in words now")
	lacks(t, "the next request", string(lastRequest(t, b, "in words now").Body), `"required":["ferns"]`)

	// With nothing to report.
	b.Cloud.Script("all well?", say("Nothing to report."))
	quiet := b.Open(saveTask(t, b, "all well?").start().await(task.Quiet).Chat).Summary()
	equal(t, "archived and unread", []bool{quiet.Archived, quiet.Unread}, []bool{true, false})

	// With nobody to ask.
	b.Cloud.Script("ask me", codextest.AskAsync("Which fern?", "A", "B"), say("I chose."))
	saveTask(t, b, "ask me").start().await(task.Attention)
	equal(t, "what waits for a person", strings.TrimSpace(b.Get("api/requests").Text), "[]")

	// Until its deadline.
	b.Cloud.Script("dawdle", wait("never"))
	equal(t, "the code", saveTask(t, b, "dawdle", "--limit", "1s").start().await(task.Failed).Code, "time_limit")

	// While the allowance lasts.
	reset := time.Now().Add(time.Hour)
	b.Cloud.Script("too much", codextest.UsageLimit(reset))
	equal(t, "the code", saveTask(t, b, "too much").start().await(task.Skipped).Code, "usage_limit")
	b.Cloud.SetUsage(codextest.Window{Minutes: 300, UsedPercent: 100, ResetsAt: reset})
	b.NewChat(nil).Ask("the last straw")
	contains(t, "the reason", saveTask(t, b, "never sent").start().await(task.Skipped).Reason, "used up until")
	lacks(t, "the prompts", strings.Join(prompts(b), "\n"), "never sent")
}

func TestTasksLeaveASlotFreeAndSurviveAKill(t *testing.T) {
	b := signedIn(t, "--max-parallel-turns", "2")
	b.Cloud.Script("hold the slot", say("Half").Hold("never", ""))
	soon := time.Now().Add(3 * time.Second).Format
	holder := saveTask(t, b, "hold the slot", "--repeat", "every", "--every", "1d", "--at", soon(time.TimeOnly), "--date", soon(time.DateOnly))
	if holder.read().Last == nil && time.Until(holder.read().Next) > time.Minute { // the machine was slower than that
		holder.start()
	}
	held := holder.await(task.Running)
	b.Open(held.Chat).AwaitText(held.ID, transcript.Answer, "Half")
	waiter, stopped := saveTask(t, b, "wait your turn").start(), saveTask(t, b, "never mind").start()
	waiter.await(task.Waiting)
	stopped.await(task.Waiting)
	person := b.NewChat(nil)
	person.Ask("a person goes first")
	b.Post(stopped.path+"/stop", nil)
	equal(t, "the chat of a run that never began", stopped.await(task.Cancelled).Chat, "")
	waiter.await(task.Waiting)

	killBridge(t, b, person)
	equal(t, "the run that was cut off", holder.await(task.Interrupted).ID, held.ID)
	waiter.await(task.Completed)
	equal(t, "the prompts", prompts(b), []string{"hold the slot", "a person goes first", "wait your turn"})
	for _, saved := range []savedTask{holder, waiter} {
		equal(t, "runs", len(rig.Decode[[]task.TaskRun](t, b.Get(saved.path+"/runs").Text)), 1)
	}

	holder.start().await(task.Running)
	b.Stop()
	b.Start()
	holder.await(task.Interrupted)
	last := holder.start().await(task.Running)
	b.Delete(holder.path)
	b.Open(last.Chat).AwaitEnd(last.ID, transcript.Stopped)
}
