package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/coder/websocket"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/transcript"
)

// share starts a user's own app-server, with more in its config.toml, and
// prepares a bridge for it. The test fails if that file ends up changed.
func share(t *testing.T, config string) (*rig.Bridge, *rig.Shared) {
	b := rig.New(t, programs)
	server := rig.PrepareShared(t, programs.Codex, b.Cloud)
	path := filepath.Join(server.Home, "config.toml")
	config = readFile(t, path) + config
	writeFile(t, path, config)
	t.Cleanup(func() { equal(t, "the user's config.toml", readFile(t, path), config) })
	b.Flags = []string{"--attach", server.URL}
	return b, server
}

func attached(t *testing.T, config string) (*rig.Bridge, *rig.Shared) {
	b, server := share(t, config)
	server.Start()
	awaitReady(t, b.Start(), true)
	return b, server
}

// nowhere returns the address of a server that has nothing.
func nowhere(t *testing.T) string {
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	return server.URL
}

func awaitReady(t *testing.T, b *rig.Bridge, ready bool) {
	t.Helper()
	rig.Eventually(t, "the connection's state", func() bool { return b.Status().Ready == ready })
}

// asking starts another client's thread, in which every command and patch needs approval.
func asking(t *testing.T, peer *rig.Peer) (thread, dir string) {
	dir = rig.TempDir(t)
	return peer.Call("thread/start", rig.Body{"cwd": dir, "approvalPolicy": "untrusted"}).Get("thread.id").Str, dir
}

func listChats(t *testing.T, b *rig.Bridge) []transcript.Chat {
	return rig.Decode[transcript.ChatPage](t, b.Get("api/chats").Text).Chats
}

func awaitChat(t *testing.T, b *rig.Bridge, title string) (chat *rig.Chat) {
	t.Helper()
	rig.Eventually(t, "a chat named "+title, func() bool {
		all := listChats(t, b)
		if i := slices.IndexFunc(all, func(c transcript.Chat) bool { return c.Title == title }); i >= 0 {
			chat = b.Open(all[i].ID)
		}
		return chat != nil
	})
	return chat
}

func TestAnotherClientsTurnStreamsAndIsApprovedAtEitherEnd(t *testing.T) {
	t.Parallel()
	b, server := attached(t, "")
	b.Cloud.Script("renovate", say("Looking. "), addFile("a.txt", "one"), run("touch b"), run("touch c"), say("Half ").Hold("rest", "done."))
	peer := server.Join()
	thread, dir := asking(t, peer)
	turn := peer.Say(thread, "renovate")

	chat := awaitChat(t, b, "renovate")
	patch := chat.AwaitRequest()
	contains(t, "the patch", patch.Title+patch.Diff, "Change a.txt", "+one")
	equal(t, "offers", patch.Offers, []ask.Decision{ask.Accept, ask.Decline})
	contains(t, "deleting meanwhile", b.Do(http.MethodDelete, chat.Path, nil).Refused(409).Message, "other clients")
	b.Answer(patch, ask.Accept)

	first := chat.AwaitRequest(patch)
	equal(t, "the command", first.Command, "touch b")
	peer.Reply(peer.Await("item/commandExecution/requestApproval"), rig.Body{"decision": "decline"})
	second := chat.AwaitRequest(patch, first)
	equal(t, "what still waits", len(chat.View().Requests), 1)
	b.Answer(second, ask.Decline)

	chat.AwaitText(turn, "answer", "Half ")
	queued := chat.Send("and from the phone")
	b.Cloud.Release("rest")
	items := chat.AwaitEnd(turn, "completed")
	equal(t, "the message", items.Of("user").Texts(), []string{"renovate"})
	equal(t, "the answers", items.Of("answer").Texts(), []string{"Looking. ", "Half done."})
	equal(t, "the file", readFile(t, filepath.Join(dir, "a.txt")), "one\n")
	equal(t, "the phone's turn", chat.AwaitEnd(queued, "completed").Of("user").Texts(), []string{"and from the phone"})
	equal(t, "its thread", lastRequest(t, b, "and from the phone").Thread, thread)

	// A turn too quick to be joined, a new name, and a thread that is not kept.
	peer.Say(peer.Call("thread/start", rig.Body{"ephemeral": true}).Get("thread.id").Str, "a title, please")
	chat.AwaitEnd(peer.Say(thread, "quick"), "completed")
	peer.Call("thread/name/set", rig.Body{"threadId": thread, "name": "The hall"})
	awaitChat(t, b, "The hall")
	equal(t, "the messages", chat.History().Of("user").Texts(), []string{"renovate", "and from the phone", "quick"})
	equal(t, "the chats", len(listChats(t, b)), 1)

	b.Delete(chat.Path)
	b.Stop()
	b.Start().NewChat(nil).Ask("another")
	equal(t, "chats, after a deletion and a restart", len(listChats(t, b)), 1)
	equal(t, "the thread stays", peer.Call("thread/turns/list", rig.Body{"threadId": thread}).Get("data.#").Int(), 3)
}

func TestSubAgentOfAnotherClientAsksInItsParentsChat(t *testing.T) {
	t.Parallel()
	b, server := attached(t, "")
	b.Cloud.Script("delegate", spawn("scout", "look about"), say("Sent."))
	b.Cloud.Script("look about", wait("parent done"), addFile("seen.txt", "all"), say("Seen."))
	peer := server.Join()
	thread, dir := asking(t, peer)
	turn := peer.Say(thread, "delegate")
	chat := awaitChat(t, b, "delegate")
	chat.AwaitEnd(turn, "completed")
	b.Cloud.Release("parent done")
	request := chat.AwaitRequest()
	if request.Agent == "" || !strings.Contains(request.Diff, "+all") {
		t.Errorf("the request lacks its sub-agent or its diff: %+v", request)
	}
	b.Answer(request, ask.Accept)
	rig.Eventually(t, "the sub-agent's file", func() bool { return exists(filepath.Join(dir, "seen.txt")) })
	equal(t, "the chats", len(listChats(t, b)), 1)
}

func TestAttachedTurnOutlivesTheBridgeAndTheBridgeTheServer(t *testing.T) {
	t.Parallel()
	b, server := share(t, "")
	b.Start()
	rig.Eventually(t, "the first attempt", func() bool { return b.Status().Reason == "codex_unavailable" })
	contains(t, "the status", b.Status().Message, server.URL, "keeps trying")
	server.Start()
	awaitReady(t, b, true)

	b.Cloud.Script("patient", addFile("a.txt", "one"), say("Done."))
	peer := server.Join()
	thread, _ := asking(t, peer)
	turn := peer.Say(thread, "patient")
	chat := awaitChat(t, b, "patient")
	chat.AwaitRequest()
	b.Stop()
	chat = b.Start().Open(chat.ID)
	request := chat.AwaitRequest()
	contains(t, "the diff, read on joining", request.Diff, "+one")
	b.Answer(request, ask.Accept)
	chat.AwaitEnd(turn, "completed")
	equal(t, "the turns", len(chat.History().Of("end")), 1)

	b.Cloud.Script("doomed", say("So far"), addFile("b.txt", "two"))
	turn = chat.Send("doomed")
	chat.AwaitRequest()
	server.Process.Signal(syscall.SIGKILL)
	server.Process.Wait()
	equal(t, "the cause", chat.AwaitEnd(turn, "interrupted").Last("end").Code, "detached")
	chat.Await("the request to go", func(v rig.View) bool { return len(v.Requests) == 0 })
	awaitReady(t, b, false)
	b.Do(http.MethodPost, chat.Path+"/messages", rig.Body{"text": "anyone?"}).Refused(503)

	server.Start()
	awaitReady(t, b, true)
	chat.Ask("are you back")
	contains(t, "what the model is sent", string(lastRequest(t, b, "are you back").Body), "patient")
	equal(t, "the messages", chat.History().Of("user").Texts(), []string{"patient", "doomed", "are you back"})
	b.Stop()
	equal(t, "the server runs on", server.Process.Running(), true)
}

func TestAttachedBridgeClaimsNoSandboxAndFollowsTheServersSignIn(t *testing.T) {
	t.Parallel()
	b, server := share(t, "model_provider = 'local'\n[model_providers.local]\nname = 'Local'\nbase_url = '"+nowhere(t)+"'\n")
	b.Flags = []string{"--attach", "unix://", "--codex-home", server.Home}
	rig.Spawn(t, server.Env, nil, programs.Codex, "app-server", "--listen", "unix://")
	awaitReady(t, b.Start(), true)
	rig.Eventually(t, "a server that needs no sign-in to count as signed in", func() bool { return b.Status().SignedIn })
	equal(t, "checks", len(b.Status().Checks), 0)
	equal(t, "processes of its own", len(b.Processes()), 0)
	contains(t, "the status", b.CLI("status").Result(), "app-server-control.sock, whose own sandbox")
	chat := b.NewChat(nil)
	for _, reply := range []rig.Reply{
		b.Do(http.MethodPost, "api/chats", rig.Body{"mode": "observe"}), b.Do(http.MethodPatch, chat.Path, rig.Body{"mode": "observe"}),
		b.Do(http.MethodPost, chat.Path+"/terminal", rig.Body{}), b.Do(http.MethodGet, chat.Path+"/changes/0", nil),
		b.Do(http.MethodPost, "api/tasks", rig.Body{}), b.Do(http.MethodPut, "api/settings", rig.Body{"webSearch": false}),
	} {
		equal(t, "the refusal", reply.Refused(409).Code, "attached")
	}
	for flags, cause := range map[string]string{
		strings.Replace(nowhere(t), "http://127.0.0.1", "--attach ws://localhost", 1): "ws://127.0.0.1:PORT",
		strings.Join(b.Flags, " ") + " --no-pairing":                                  "needs pairing",
		strings.Join(b.Flags, " ") + " --enable-browser":                              "its own tools",
	} {
		refused := rig.New(t, programs, strings.Fields(flags)...).Serve()
		equal(t, "the exit status", refused.Wait(), 1)
		contains(t, "the cause", refused.Stderr.String(), cause)
	}

	b, server = attached(t, "")
	logout := b.CLI("logout")
	equal(t, "an unconfirmed logout", logout.Wait(), 1)
	contains(t, "its warning", logout.Stderr.String(), "every client")
	b.CLI("logout", "--yes").Result()
	peer := server.Join()
	equal(t, "the other client's account", peer.Call("account/read", rig.Body{}).Get("account").Raw, "null")
	peer.Call("account/login/start", rig.Body{"type": "chatgptDeviceCode"})
	rig.Eventually(t, "the other client's sign-in", func() bool { return b.Status().SignedIn })
	peer.Call("account/logout", nil)
	b.Stream().Await("the other client's sign-out", func(v rig.View) bool { return v.Account.State == "signedOut" })
}

func TestSharedThreadsPlanModeAndEachChatsOwnCodexAreKept(t *testing.T) {
	t.Parallel()
	b, server := share(t, "")
	server.Start()
	attach := b.Flags
	b.Flags = nil
	own := b.Start().NewChat(rig.Body{"mode": "observe"})
	b.Stop()
	b.Flags = attach
	awaitReady(t, b.Start(), true)
	equal(t, "the bridge's own chat", b.Do(http.MethodPost, own.Path+"/messages", rig.Body{"text": "hello"}).Refused(409).Code, "attached")

	peer := server.Join()
	thread, dir := asking(t, peer)
	turn := peer.Say(thread, "outer")
	chat := awaitChat(t, b, "outer")
	chat.AwaitEnd(turn, "completed")
	peer.Call("thread/settings/update", rig.Body{"threadId": thread, "collaborationMode": rig.Body{"mode": "plan", "settings": rig.Body{"model": "demo-small"}}})
	mode := func() string {
		return peer.Call("thread/resume", rig.Body{"threadId": thread, "excludeTurns": true}).Get("collaborationMode.mode").Str
	}
	rig.Eventually(t, "Plan mode", func() bool { return mode() == "plan" })
	chat.Ask("from the phone")
	equal(t, "the mode there and here, and the model", []any{mode(), chat.Summary().Plan, lastRequest(t, b, "from the phone").Model}, []any{"plan", true, "demo-small"})
	b.Patch(chat.Path, rig.Body{"plan": false})
	chat.Ask("do it")
	equal(t, "the mode, once changed here", mode(), "default")

	inner := filepath.Join(dir, "inner")
	rig.Check(t, os.Mkdir(inner, 0o755))
	peer.Say(peer.Call("thread/start", rig.Body{"cwd": inner}).Get("thread.id").Str, "inner")
	equal(t, "the workspace of a folder in a project", awaitChat(t, b, "inner").Summary().Workspace, chat.Summary().Workspace)

	b.Stop()
	b.Flags = nil
	equal(t, "the server's chat", b.Start().Do(http.MethodPost, chat.Path+"/messages", rig.Body{"text": "hello"}).Refused(409).Code, "not_attached")
}

// useAttachedCalls has a chat of the bridge's own do all that it can on a shared
// server, and returns the calls that the bridge made.
func useAttachedCalls(t *testing.T) []message {
	b, server := share(t, "sandbox_mode = 'workspace-write'\n[mcp_servers.off]\nenabled = false\ncommand = 'true'\nargs = ['--key', 'hush-1']\nenv = { KEY = 'hush-2' }\n")
	server.Start()
	tap, sent := tapped(t, server.URL)
	b.Flags = []string{"--attach", tap}
	awaitReady(t, b.Start(), true)
	chat := b.NewChat(rig.Body{"workspace": "repository", "model": "demo-small"})
	rig.Check(t, os.Mkdir(b.Path("workspaces/repository/.git"), 0o755))
	chat.Ask("from the phone")
	thread := lastRequest(t, b, "from the phone")
	equal(t, "the model", thread.Model, "demo-small")
	rig.Eventually(t, "thread/read and thread/list after the turn", func() bool {
		methods := ""
		for _, m := range sent() {
			methods += m.Method + " "
		}
		_, after, _ := strings.Cut(methods, "turn/start")
		return strings.Contains(after, "thread/read") && strings.Contains(after, "thread/list") && strings.Contains(after, "thread/unsubscribe")
	})
	peer := server.Join()
	equal(t, "the desktop's history", peer.Call("thread/list", rig.Body{}).Get("data.0.preview").Str, "from the phone")

	b.Cloud.Script("linger", run("sleep 600").InBackground(), say("Waiting").Hold("never", ""))
	b.Cloud.Script("harder", say("Harder").Hold("never", ""))
	turn := chat.Send("linger")
	b.Answer(chat.AwaitRequest(), ask.Accept) // the folder is not one that the user has trusted
	chat.AwaitText(turn, "answer", "Waiting")
	steer(chat, "harder")
	chat.AwaitText(turn, "answer", "Harder")
	sleeping := func() bool {
		return slices.ContainsFunc(rig.Descendants(server.Process.PID()), func(p rig.Process) bool { return p.Is("sleep", "600") })
	}
	rig.Eventually(t, "the command", sleeping)
	chat.Stop()
	equal(t, "the messages", chat.AwaitEnd(turn, "stopped").Of("user").Texts(), []string{"linger", "harder"})
	rig.Eventually(t, "the command's end", func() bool { return !sleeping() })

	chat.AwaitEnd(chat.Submit(rig.Body{"text": "instead", "replaces": chat.History().Of("user")[1].Seq}), "completed")
	lacks(t, "the rerun", string(lastRequest(t, b, "instead").Body), "linger")
	b.Open(chat.History().Last("user").Branch).Ask("in the branch")
	branchRequest := string(lastRequest(t, b, "in the branch").Body)
	contains(t, "the branch's context", branchRequest, "linger")
	equal(t, "whether the branch's context has the rerun", slices.Contains(remembered(t, b, "in the branch"), "instead"), false)
	chat.AwaitEnd(chat.Submit(rig.Body{"intent": "compact"}), "completed")
	b.Cloud.Script("Goal: finish", codextest.CompleteGoal(), say("Finished."))
	chat.AwaitEnd(chat.Submit(rig.Body{"intent": "goal", "text": "finish"}), "completed")
	copied := fork(b, chat.ID)
	copied.Ask("in the fork")
	equal(t, "the fork's turns", len(copied.History().Of("end")), 5)
	equal(t, "the chat, its branch and its fork", len(listChats(t, b)), 3)

	peer.Call("thread/archive", rig.Body{"threadId": thread.Thread})
	contains(t, "the archive", b.CLI("history", "list", "--archived").Result(), thread.Thread)
	contains(t, "the thread", b.CLI("history", "show", thread.Thread).Result(), "> instead")
	equal(t, "the chat that continues it", strings.TrimSpace(b.CLI("history", "continue", thread.Thread).Result()), chat.ID)
	chat.Ask("out of the archive")
	equal(t, "its thread", lastRequest(t, b, "out of the archive").Thread, thread.Thread)

	described := b.CLI("server").Result()
	contains(t, "the configuration", described, "sandbox_mode = workspace-write", "mcp_servers.off.env.KEY = (hidden)")
	lacks(t, "the configuration", described+b.Get("api/server").Text, "hush")
	for _, m := range sent() {
		lacks(t, "a call", m.line, "approvalPolicy", "andbox", "permissions", "thread/delete", "thread/archive", "config/value")
	}
	return slices.DeleteFunc(sent(), func(m message) bool { return m.Method == "" })
}

// tapped stands before a server, and records what is sent to it.
func tapped(t *testing.T, server string) (url string, sent func() []message) {
	var mu sync.Mutex
	var messages []message
	relay := func(from, to *websocket.Conn, seen func(line string)) {
		defer to.CloseNow()
		for from.SetReadLimit(-1); ; {
			kind, text, err := from.Read(context.Background())
			if err != nil {
				return
			}
			seen(string(text))
			to.Write(context.Background(), kind, text)
		}
	}
	tap := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		far, _, err := websocket.Dial(r.Context(), server, nil)
		if err != nil {
			return
		}
		if near, err := websocket.Accept(w, r, nil); err == nil {
			go relay(far, near, func(string) {})
			relay(near, far, func(line string) {
				m := message{line: line}
				json.Unmarshal([]byte(line), &m)
				mu.Lock()
				defer mu.Unlock()
				messages = append(messages, m)
			})
		}
	}))
	t.Cleanup(tap.Close)
	return strings.Replace(tap.URL, "http", "ws", 1), func() []message {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(messages)
	}
}
