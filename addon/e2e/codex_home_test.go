package e2e

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/history"
)

// execute runs `codex exec` in the user's own home.
func execute(t *testing.T, home *rig.Shared, dir string, args ...string) *rig.Command {
	return rig.Spawn(t, home.Env, nil, append([]string{programs.Codex, "exec", "--skip-git-repo-check", "--cd", dir}, args...)...)
}

func readHistory(t *testing.T, b *rig.Bridge) history.CodexHistory {
	return rig.Decode[history.CodexHistory](t, b.CLI("history", "list", "--json").Result())
}

// rollouts returns all that a home has recorded.
func rollouts(t *testing.T, home string) map[string]string {
	all := map[string]string{}
	filepath.WalkDir(filepath.Join(home, "sessions"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, _ := os.ReadFile(path)
			all[path] = string(content)
		}
		return nil
	})
	return all
}

func TestHistoryOfCodexExecIsListedAndContinuedAsACopy(t *testing.T) {
	t.Parallel()
	b, home := share(t, "")
	b.Flags = []string{"--codex-home", home.Home}
	garden, attic := rig.TempDir(t), rig.TempDir(t)
	if os.Geteuid() == 0 { // then a project must belong to the user that Codex runs as
		rig.Check(t, os.Chown(garden, 60999, 60999))
	}
	b.Cloud.Script("count the roses", run("echo eleven"), say("There are 11."))
	execute(t, home, garden, "count the roses").Result()
	execute(t, home, attic, "sort the boxes").Result()
	original := lastRequest(t, b, "count the roses").Thread

	// A fork that has been named and reverted rests on two other files.
	home.Start()
	peer := home.Join()
	branch := peer.Call("thread/fork", rig.Body{"threadId": original, "excludeTurns": true}).Get("thread.id").Str
	var turn string
	for i := range 23 {
		turn = peer.Say(branch, fmt.Sprint("rose ", i))
		peer.Await("turn/completed")
	}
	peer.Call("thread/revert", rig.Body{"threadId": branch, "beforeTurnId": turn})
	peer.Say(branch, "and the tulips")
	peer.Await("turn/completed")
	peer.Call("thread/name/set", rig.Body{"threadId": branch, "name": "Flowers"})
	writeFile(t, filepath.Join(home.Home, ".codex-global-state.json"), fmt.Sprintf(`{"project-order": ["b", "a"], "pinned-thread-ids": [%q],
		"local-projects": {"a": {"name": "Garden", "rootPaths": [%q]}, "b": {"name": "Attic", "rootPaths": [%q]}}}`, original, garden, attic))
	home.Process.Signal(syscall.SIGSTOP) // it keeps its databases open, and writes nothing more
	before := describeTree(t, home.Home)

	b.Start().SignIn()
	var outline []string
	for _, project := range readHistory(t, b).Projects {
		for _, thread := range project.Threads {
			outline = append(outline, project.Name+": "+thread.Title)
		}
	}
	equal(t, "the projects", outline, []string{"Attic: sort the boxes", "Garden: count the roses", "Garden: Flowers"})
	contains(t, "the thread", b.CLI("history", "show", branch).Result(), "> count the roses\n[command] echo eleven\nThere are 11.", "> rose 21", "> and the tulips")
	b.Do(http.MethodGet, "api/history/nonsense", nil).Refused(404)

	equal(t, "without consent", b.Do(http.MethodPost, "api/history/"+branch+"/continue", rig.Body{}).Refused(409).Code, "confirm_copy")
	equal(t, "the command without consent", b.CLI("history", "continue", branch).Wait(), 1)
	equal(t, "the chats", len(listChats(t, b)), 0)
	id := b.CLI("history", "continue", branch, "--yes").Result()
	chat := b.Open(strings.TrimSpace(id))
	equal(t, "its title", chat.Summary().Title, "Flowers")
	equal(t, "its workspace", chat.Summary().Workspace, filepath.Base(garden))
	equal(t, "its turns", len(chat.History().Of("end")), 24)
	equal(t, "its command's output", chat.History().Last("command").Text, "eleven\n")
	chat.Ask("and the lilies")
	sent := string(lastRequest(t, b, "and the lilies").Body)
	contains(t, "what the model is sent", sent, "There are 11.", "rose 21", "and the tulips")
	lacks(t, "what the model is sent", sent, "rose 22")
	equal(t, "a repeat", b.CLI("history", "continue", branch, "--yes").Result(), id)
	equal(t, "its turns after that", len(chat.History().Of("end")), 25)

	b.Delete(chat.Path)
	rig.Eventually(t, "the copies to go with their chat", func() bool { return len(rollouts(t, b.Path("codex"))) == 0 })
	b.Stop()
	equal(t, "the user's own home", describeTree(t, home.Home), before)
}

// describeTree returns the mode, modification time and content hash of everything under directory, by path.
func describeTree(t *testing.T, directory string) map[string]string {
	tree := map[string]string{}
	rig.Check(t, filepath.Walk(directory, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		tree[path] = fmt.Sprint(info.Mode(), info.ModTime())
		if info.Mode().IsRegular() {
			tree[path] += fmt.Sprintf(" %x", sha256.Sum256([]byte(readFile(t, path))))
		}
		return nil
	}))
	return tree
}

func TestHistoryFollowsARunningCodexAndReadsAHomeWithoutDatabases(t *testing.T) {
	t.Parallel()
	b, home := share(t, "")
	b.Flags = []string{"--codex-home", home.Home}
	execute(t, home, rig.TempDir(t), "count the roses").Result()
	thread := lastRequest(t, b, "count the roses").Thread
	getTitle := func() string { return readHistory(t, b).Projects[0].Threads[0].Title }
	b.Start()
	equal(t, "the title", getTitle(), "count the roses")

	home.Start()
	home.Join().Call("thread/name/set", rig.Body{"threadId": thread, "name": "Flowers"})
	equal(t, "the title after a rename", getTitle(), "Flowers")
	home.Process.Signal(syscall.SIGKILL)
	home.Process.Wait()

	databases, err := filepath.Glob(filepath.Join(home.Home, "*.sqlite*"))
	rig.Check(t, err)
	for _, path := range databases {
		rig.Check(t, os.Remove(path))
	}
	before := describeTree(t, home.Home)
	equal(t, "the listed thread", readHistory(t, b).Projects[0].Threads[0].ID, thread)
	contains(t, "the thread", b.CLI("history", "show", thread).Result(), "> count the roses")
	b.Stop()
	equal(t, "the user's own home", describeTree(t, home.Home), before)
}

func TestHistoryOfCodexExecIsContinuedInPlaceWhenAttached(t *testing.T) {
	t.Parallel()
	b, home := share(t, "")
	dir := rig.TempDir(t)
	b.Cloud.Script("slowly", wait("let go"), say("At last."))
	elsewhere := execute(t, home, dir, "slowly")
	rig.Eventually(t, "codex exec to begin", func() bool { return len(b.Cloud.Requests()) > 0 })
	thread := lastRequest(t, b, "slowly").Thread
	home.Start()
	home.Join().Call("project/import", rig.Body{"idempotencyKey": "1", "name": "Kept by Codex", "roots": []rig.Body{{"path": dir}}})

	chat := awaitChat(t, b.Start(), "slowly")
	chat.Await("its turn", func(v rig.View) bool { return v.Items.Last("end").Code == "open_elsewhere" })
	equal(t, "a message meanwhile", chat.AwaitEnd(chat.Send("too soon"), "failed").Last("end").Code, "open_elsewhere")
	b.Cloud.Release("let go")
	elsewhere.Result()

	all := readHistory(t, b)
	equal(t, "the history", []any{all.InPlace, all.Projects[0].Name, all.Projects[0].Threads[0].ID}, []any{true, "Kept by Codex", thread})
	equal(t, "its chat", strings.TrimSpace(b.CLI("history", "continue", thread).Result()), chat.ID)
	equal(t, "its answers", chat.History().Of("answer").Texts(), []string{"At last."})
	chat.Ask("and now")
	equal(t, "the thread", lastRequest(t, b, "and now").Thread, thread)
}

func TestRerunDropsNoTurnThatTheChatNeverShowed(t *testing.T) {
	t.Parallel()
	b, home := share(t, "")
	dir := rig.TempDir(t)
	execute(t, home, dir, "first").Result()
	home.Start()
	chat := awaitChat(t, b.Start(), "first")
	first := chat.Await("its turn", func(v rig.View) bool { return len(v.Items.Of("end")) == 1 }).Items.Last("user")
	execute(t, home, dir, "resume", lastRequest(t, b, "first").Thread, "unseen").Result()

	turn := chat.Submit(rig.Body{"text": "instead", "replaces": first.Seq})
	equal(t, "the rerun", chat.AwaitEnd(turn, "failed").Last("end").Code, "thread_went_on")
	chat.Await("both turns", func(v rig.View) bool { return v.Items.Last("user").Text == "unseen" })
	chat.Ask("and now")
	equal(t, "what the thread holds", remembered(t, b, "and now"), []string{"first", "unseen", "and now"})
}
