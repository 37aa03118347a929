//go:build system

package e2e

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/task"
)

const ntfyPackage = "ntfy=2.21.0"

// installNtfy fetches conda-forge's build into the user's cache, once.
func installNtfy(t *testing.T) string {
	cache, err := os.UserCacheDir()
	rig.Check(t, err)
	prefix := filepath.Join(cache, "codex-bridge", strings.Replace(ntfyPackage, "=", "-", 1))
	program := filepath.Join(prefix, "bin/ntfy")
	if !exists(program) {
		install := exec.Command("micromamba", "create", "-qy", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", ntfyPackage)
		if output, err := install.CombinedOutput(); err != nil {
			t.Fatalf("this test needs micromamba, to fetch ntfy: %v\n%s", err, output)
		}
	}
	return program
}

// startNtfy returns a reader of a server on which every topic is protected, and its access token.
func startNtfy(t *testing.T) (reader *rig.Client, token string) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, err)
	free.Close()
	program, address := installNtfy(t), free.Addr().String()
	env := []string{"NTFY_AUTH_FILE=" + filepath.Join(t.TempDir(), "users.db"), "NTFY_AUTH_DEFAULT_ACCESS=deny-all", "NTFY_PASSWORD=two words"}
	rig.Spawn(t, env, nil, program, "serve", "--listen-http", address)
	reader = rig.NewClient(t, "http://"+address)
	rig.Eventually(t, "ntfy to serve", func() bool {
		_, err := reader.Try(http.MethodGet, "v1/health", nil)
		return err == nil
	})
	rig.Spawn(t, env, nil, program, "user", "add", "--role", "admin", "me").Result()
	made := rig.Spawn(t, env, nil, program, "token", "add", "me")
	token = regexp.MustCompile(`tk_\w+`).FindString(made.Result() + made.Stderr.String())
	return reader.With("Authorization", "Bearer "+token), token
}

func TestNtfyGetsANoticeOfARequestThatNobodySees(t *testing.T) {
	b := signedIn(t)
	reader, token := startNtfy(t)

	addChannel(t, b, reader.URL+"/other", "ntfy", "--name", "anonymous").Result()
	contains(t, "the refusal", b.Do(http.MethodPost, "api/notices/destinations/anonymous/test", nil).Refused(503).Message, "403: forbidden")
	addChannel(t, b, reader.URL+"/other\nme:two words", "ntfy", "--name", "password").Result()
	b.CLI("notice", "test", "password").Result()
	contains(t, "the topic", reader.Get("other/json?poll=1").Text, "This is a test.")

	addChannel(t, b, reader.URL+"/alerts\n"+token, "ntfy").Result()
	b.CLI("notice", "settings", "--waiting", "ntfy", "--text", "--delay", "0s").Result()
	const prompt = "Café {{.x}} **now**"
	b.Cloud.Script(prompt, run("touch "+strings.Repeat(`""`, 5000)+"x"), say("Done."))
	chat := b.NewChat(nil)
	chat.Close()
	chat.Send(prompt)
	rig.Eventually(t, "the delivery", func() bool { return strings.Count(b.Get("api/notices").Text, `"status":"sent"`) == 2 })
	published := reader.Get("alerts/json?poll=1").Text
	got := rig.Decode[struct {
		Title, Message, Click string
		Priority              int
	}](t, published)
	equal(t, "the notice", []any{got.Title, got.Click, got.Priority}, []any{prompt, b.URL + "/#chat=" + chat.ID, 4})
	contains(t, "the message", got.Message, "Codex is waiting for your approval.\n\nRun a command\ntouch \"\"", "…")
}

func TestNtfyGetsATasksFindingAndNothingOfAQuietRun(t *testing.T) {
	b := signedIn(t)
	reader, token := startNtfy(t)
	addChannel(t, b, reader.URL+"/ferns\n"+token, "ntfy").Result()
	runTask := func(answer string, text bool, outcome task.RunOutcome) (link string) {
		b.Cloud.Script("say "+answer, say(answer))
		spec := rig.Body{"title": "Ferns", "instructions": "say " + answer, "notify": "findings", "destinations": rig.Body{"to": []string{"ntfy"}, "text": text}}
		id := rig.Decode[task.TaskDetail](t, b.Post("api/tasks", spec).Text).ID
		return b.URL + "/#chat=" + savedTask{t, b, id, "api/tasks/" + id}.start().await(outcome).Chat
	}
	runTask("Nothing to report.", true, task.Quiet)
	private, shared := runTask("They are wet.", false, task.Completed), runTask("They are dry.", true, task.Completed)
	rig.Eventually(t, "the deliveries", func() bool { return strings.Count(b.Get("api/notices").Text, `"status":"sent"`) >= 2 })

	type notice struct{ Title, Message, Click string }
	var got []notice
	for line := range strings.Lines(reader.Get("ferns/json?poll=1").Text) {
		got = append(got, rig.Decode[notice](t, line))
	}
	const summary = "A scheduled task has a result."
	equal(t, "the notices", got, []notice{{"Ferns", summary, private}, {"Ferns", summary + "\n\nThey are dry.", shared}})
}
