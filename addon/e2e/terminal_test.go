package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/terminal"
	"codexbridge/bridge/workspace"
)

func TestTerminalIsARealOne(t *testing.T) {
	b := borrowed(t)
	chat := b.NewChat(nil)
	shell := chat.OpenTerminal()
	equal(t, "the size and the folder", shell.Run("stty size; pwd; echo café >/dev/stderr"), "50 200\n"+b.Path("workspaces/default")+"\ncafé\n")
	for size, want := range map[[2]int]string{{100, 30}: "30 100\n", {9999, 9999}: "100 300\n", {-1, 1}: "2 20\n"} {
		shell.Control(rig.Body{"size": rig.Body{"cols": size[0], "rows": size[1]}})
		equal(t, "the size", shell.Run("stty size"), want)
	}
	shell.Control(rig.Body{"size": rig.Body{"cols": 200, "rows": 50}})

	shell.Type("sleep 700\r")
	job := b.AwaitProcess("sleep", "700")
	shell.Type("\x1a")
	shell.Await("Stopped")
	contains(t, "the jobs", shell.Run("bg; jobs"), "Running")
	shell.Type("fg\r")
	rig.Eventually(t, "the job to have the terminal", func() bool {
		stat := strings.Fields(readFile(t, fmt.Sprintf("/proc/%d/stat", job.PID)))
		return stat[4] == stat[7] // its group, and the one in the foreground
	})
	shell.Type("\x03")
	rig.AwaitExit(t, job)

	var paste strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&paste, "line %d é\n", i)
	}
	shell.Type("sha256sum\r")
	b.AwaitProcess("sha256sum")
	shell.Type(paste.String() + "\x04")
	shell.Await(fmt.Sprintf("%x", sha256.Sum256([]byte(paste.String()))))

	shell.Type("setsid sleep 701 & exit 3\r")
	equal(t, "the end", shell.AwaitEnd().Message, "The shell has exited with status 3.")
	rig.AwaitExit(t, slices.DeleteFunc(b.Processes(), func(p rig.Process) bool { return !p.Is("sleep") })...)
	equal(t, "the chat's items", len(chat.History()), 0)
}

func TestTerminalIsConfinedAsCommandsAre(t *testing.T) {
	b := borrowed(t)
	writeFile(t, b.Path("workspaces/other/secret"), "secret")
	writeFile(t, b.Path("workspaces/default/.agents/kept"), "kept")
	writeFile(t, b.Path("workspaces/default/probe"), fmt.Sprintf(`exec 2>/dev/null
		try() { (eval "$1") >/dev/null && echo "can: $1"; }
		for path in . .git .codex .agents .aws /usr /etc /tmp /dev/shm; do try "mkdir -p $path && touch $path/x"; done
		for path in %q %q %q; do try "head -c1 $path"; done
		try "cat .agents/kept"; try "mv .agents moved"; try "unshare -U true"; try ": </dev/tcp/%s"; try "grep -qa CANARY /proc/*/environ"
		echo "$(id -u) $(nice) $(ulimit -c) $(cat /proc/self/oom_score_adj) $(df --output=size /tmp | tail -1 | tr -dc 0-9)"
		grep -E '^(CapEff|NoNewPrivs|Seccomp):' /proc/self/status; ulimit -u -f | grep -c unlimited; true`,
		b.Path("workspaces/other/secret"), b.Path("codex/auth.json"), b.Path("bridge/bridge.db"), strings.NewReplacer("http://", "", ":", "/").Replace(b.URL)))
	chat := b.NewChat(rig.Body{"mode": "auto"})
	shell := chat.OpenTerminal()
	b.Cloud.Script("probe", run("bash probe"), say("Done."))
	commanded := chat.Ask("probe").Last("command").Text // which must not take the terminal's protection away
	typed := shell.Run("bash probe")
	equal(t, "what the terminal can do", strings.TrimSpace(typed), strings.TrimSpace(commanded))
	equal(t, "how many things that is", strings.Count(typed, "can: "), 5)
	contains(t, "the findings", typed, "touch ./x", ".git/x", "/tmp/x", "/dev/shm/x", "cat .agents/kept", " 0 1000 262144")
	lacks(t, "what the model is sent", string(lastRequest(t, b, "probe").Body), "begin:")

	rig.Check(t, os.Remove(b.Path("workspaces/default/.codex")))
	shell.Type("mkdir .codex\r")
	equal(t, "the end, once a protected folder has gone", shell.AwaitEnd().Code, "unprotected")
	rig.Check(t, os.Symlink("../other", b.Path("workspaces/default/.codex")))
	equal(t, "the refusal of a link", b.Do(http.MethodPost, chat.Path+"/terminal", rig.Body{}).Refused(http.StatusConflict).Code, "not_a_folder")
}

func TestTerminalIsReattachedAndHeldBack(t *testing.T) {
	b := borrowed(t)
	chat := b.NewChat(nil)
	first := chat.OpenTerminal()
	first.Run("echo once >>log; mkfifo go")
	first.Type("read <go; seq 100000; touch printed\r")
	first.Await("touch printed")
	first.Drop()
	writeFile(t, b.Path("workspaces/default/go"), "\n")
	rig.Eventually(t, "the job to go on with nobody attached", func() bool { return exists(b.Path("workspaces/default/printed")) })

	second := chat.OpenTerminal()
	equal(t, "the terminal", second.ID, first.ID)
	second.Await("\n100000\r\n")
	line, _, _ := strings.Cut(second.Output.String(), "\r\n")
	if old := second.Replayed(); old > 256<<10 || old < 255<<10 || len(line) != 5 {
		t.Errorf("%d bytes were replayed, from the line %q", old, line)
	}
	equal(t, "the log", second.Run("cat log"), "once\n")

	third := b.Attach(first.ID)
	equal(t, "what the other client is told", second.AwaitEnd().Code, "elsewhere")
	third.Run("true")
	from := len(third.Output.String())
	third.Stalled.Store(true)
	third.Type("seq 200000 400000; touch finished\r")
	rig.Eventually(t, "the job to wait for the screen", func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", b.AwaitProcess("seq").PID))
		return len(third.Output.String())-from >= 64<<10 && strings.Contains(string(stat), ") S ")
	})
	if sent := len(third.Output.String()) - from; sent > 128<<10 || exists(b.Path("workspaces/default/finished")) {
		t.Errorf("a client that shows nothing was sent %d bytes", sent)
	}
	third.Stalled.Store(false)
	third.Control(rig.Body{"seen": 1 << 20})
	third.Await("\n400000\r\n")
	var lines []byte
	for n := 200_000; n <= 400_000; n++ {
		lines = fmt.Appendf(lines, "%d\r\n", n)
	}
	equal(t, "the times that all lines arrived, in order", strings.Count(third.Output.String()[from:], string(lines)), 1)

	third.Type("stty raw; sleep 702\r")
	b.AwaitProcess("sleep", "702")
	for range 20 {
		third.Send(strings.Repeat("x", terminal.MaxPiece))
	}
	equal(t, "the answer to input that does not wait its turn", third.AwaitEnd().Code, "too_much_input")
	processes := slices.DeleteFunc(b.Processes(), func(p rig.Process) bool { return !p.Is("sleep") && !p.Is("bash") })
	b.Delete("api/terminals/" + first.ID)
	rig.AwaitExit(t, processes...)
	equal(t, "the answer to a late client", b.Attach(first.ID).AwaitEnd().Code, "no_terminal")
}

func TestTerminalFollowsItsChat(t *testing.T) {
	b := prepared(t).Start() // a terminal needs no sign-in
	b.Stream().Await("the proof", ready)
	refusal := func(chat *rig.Chat) string {
		return b.Do(http.MethodPost, chat.Path+"/terminal", rig.Body{}).Refused(http.StatusConflict).Code
	}
	observed, archived, deleted, fourth := b.NewChat(nil), b.NewChat(nil), b.NewChat(nil), b.NewChat(nil)
	shells := []*rig.Terminal{observed.OpenTerminal(), archived.OpenTerminal(), deleted.OpenTerminal()}
	equal(t, "the refusal of a fourth", refusal(fourth), "too_many_terminals")
	contains(t, "the refusal to delete their workspace",
		b.Do(http.MethodDelete, "api/workspaces/"+workspace.Token("default"), nil).Refused(http.StatusConflict).Message, "A terminal is open")
	for _, stranger := range []*rig.Client{rig.NewClient(t, b.URL), b.With("Origin", "http://elsewhere.example")} {
		if _, _, err := websocket.Dial(t.Context(), b.URL+"/api/terminals/"+shells[0].ID+"/socket", &websocket.DialOptions{HTTPHeader: stranger.Header}); err == nil {
			t.Errorf("a stranger with %v was attached", stranger.Header)
		}
	}
	for _, shell := range shells {
		shell.Run("true")
	}

	b.Patch(observed.Path, rig.Body{"mode": "observe"})
	b.Patch(archived.Path, rig.Body{"archived": true})
	b.Delete(deleted.Path)
	equal(t, "why they ended", []string{shells[0].AwaitEnd().Code, shells[1].AwaitEnd().Code, shells[2].AwaitEnd().Code}, []string{"observe", "archived", "chat_deleted"})
	equal(t, "the refusals", []string{refusal(observed), refusal(archived)}, []string{"observe", "archived"})
	rig.Eventually(t, "the list to be empty", func() bool { return strings.TrimSpace(b.Get("api/terminals").Text) == "[]" })

	runaway := fourth.OpenTerminal()
	runaway.Type("for _ in $(seq 270); do sleep 60 & done; wait\r")
	equal(t, "the end of a runaway", runaway.AwaitEnd().Message, "The terminal was ended because it started too many processes.")

	fourth.OpenTerminal().Run("setsid sleep 703 & true")
	job := b.AwaitProcess("sleep", "703")
	b.Stop()
	rig.AwaitExit(t, job)
}
