//go:build system

package imagetest

import (
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/transcript"
)

var image *Image

func TestMain(m *testing.M) { Main(m, func(t rig.T) { image = Build(t) }) }

func TestImageIsLabelledAndLean(t *testing.T) {
	for label, want := range map[string]string{"io.hass.type": "app", "io.hass.version": image.Manifest.Version, "io.hass.arch": "amd64"} {
		if got := image.Config.Labels[label]; got != want {
			t.Errorf("the label %s is %q, not %q", label, got, want)
		}
	}
	if found := Run(t, "find", image.Root, "-name", "voice", "-o", "-name", "node_modules", "-o", "-type", "f", "-perm", "/6000"); found != "" {
		t.Errorf("the image holds voice resources, npm packages or set-id programs:\n%s", found)
	}
	if found := Run(t, "find", image.Root+"/usr/lib", "-iname", "libLLVM*", "-o", "-name", "libgallium*", "-o", "-name", "libVk*"); found != "" {
		t.Errorf("the image holds graphics drivers:\n%s", found)
	}
	Run(t, "grep", "--quiet", "=== go.etcd.io/bbolt ===", image.Root+"/usr/share/doc/codex-bridge/go.txt")
	t.Logf("the image's files take %s MiB", strings.Fields(Run(t, "du", "-sm", "--apparent-size", image.Root))[0])
}

func TestServesAndConfinesWithoutWritingToTheImage(t *testing.T) {
	t.Parallel()
	c := image.Install(t).WithTools().Start("").SignIn()
	page, err := io.ReadAll(c.Get("/").Body)
	rig.Check(t, err)
	Contains(t, string(page), "assets/main-")
	_, watched, _ := strings.Cut(image.Manifest.Watchdog, "[PORT:8099]")
	if response := c.Get(watched); response.StatusCode != http.StatusOK {
		t.Errorf("the watchdog gets %s", response.Status)
	}

	c.CheckSandbox()
	c.CheckTerminal()
	c.CheckBrowser()
	c.CheckWorker()
	c.CheckPlugin()
	c.Stop()
	// Mount points are empty, and all that a container may add.
	if written := Run(t, "find", c.Written, "!", "-type", "d", "!", "-empty"); written != "" {
		t.Errorf("the add-on wrote to its image, which AppArmor forbids:\n%s", written)
	}
}

func TestDeletedChatLeavesNoTextInTheDataDirectory(t *testing.T) {
	t.Parallel()
	image.Install(t).Start("").SignIn().CheckPurge()
}

func TestHealthCheckFailsWhenNothingServes(t *testing.T) {
	argv := append([]string{"unshare", "--net", "--root", image.Root}, image.Config.Healthcheck.Test[1:]...)
	check := rig.Spawn(t, nil, nil, argv...)
	if code := check.Wait(); code != 1 {
		t.Errorf("the health check exited with %d", code)
	}
	Contains(t, check.Stderr.String(), "/healthz")
}

func TestCodexObeysTheManagedRequirements(t *testing.T) {
	t.Parallel()
	c := image.Install(t).Start("")
	// Codex exits when its input ends, so the input lasts until the answer is there.
	const ask = `mkdir /tmp/home; export CODEX_HOME=/tmp/home; cp /data/codex/config.toml /tmp/home
		coproc /usr/lib/codex/bin/codex app-server
		printf '%s\n' '{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"},"capabilities":{"experimentalApi":true}}}' \
			'{"method":"initialized"}' \
			'{"id":2,"method":"command/exec","params":{"command":["/bin/true"],"sandboxPolicy":{"type":"dangerFullAccess"}}}' >&${COPROC[1]}
		timeout 60 grep -m1 '"id":2' <&${COPROC[0]}`
	c.Status()
	Contains(t, c.Exec("bash", "-c", ask), "managed requirements do not allow")
}

func TestStopsCleanlyInTheMiddleOfATurn(t *testing.T) {
	t.Parallel()
	device := image.Install(t)
	chat := device.Start("").SignIn().NewChat("work", "auto")
	chat.Occupy("work")
	chat.Stop()

	chat.Container = device.Start("")
	if end := chat.End(); end.Status != transcript.Interrupted {
		t.Errorf("after the restart the turn is %s", end.Status)
	}
}

func TestRunawayCommandStopsOnlyItsTurn(t *testing.T) {
	t.Parallel()
	for _, runaway := range Runaways {
		t.Run(runaway.Name, func(t *testing.T) { image.Install(t).Start("").SignIn().CheckRunaway(runaway) })
	}
}

// userFiles have names that the exclusions would match, were they not anchored.
var userFiles = []string{"codex/tmp/kept", "codex/kept.sqlite", "bridge/bridge.db"}

// lived returns a chat in a signed-in add-on, with one turn behind it.
func lived(t *testing.T) Chat {
	t.Parallel()
	chat := image.Install(t).Start("").SignIn().NewChat("work", "auto")
	chat.Ask("remember the heron", codextest.Run("mkdir -p codex/tmp bridge; mkfifo pipe; echo before | tee "+strings.Join(userFiles, " ")))
	return chat
}

func TestBackupInTheMiddleOfATurnRestores(t *testing.T) {
	chat := lived(t)
	busy := chat.NewChat("other", "auto")
	client, release := busy.Occupy("other")
	backup := chat.Backup()
	if release(); !busy.Finish(client) {
		t.Errorf("the turn did not survive the backup: %s", &client.Stderr)
	}
	chat.Stop()

	busy.Container = restore(t, chat, backup, "4242")
	if end := busy.End(); end.Status != transcript.Interrupted {
		t.Errorf("the turn that ran during the backup is %s", end.Status)
	}
	busy.Ask("carry on")
}

func TestBackupOfTheStoppedAddonRestores(t *testing.T) {
	chat := lived(t)
	chat.Stop()
	restore(t, chat, chat.Device.Backup(), "0")
}

// restore checks the backup of a chat that lived returned, and returns the new container.
func restore(t *testing.T, chat Chat, backup Backup, owner string) *Container {
	chat.Restore(backup, owner)
	checkLean(t, chat.Device, backup)
	chat.Container = chat.Start("")
	if status := chat.Status(); !status.Ready || !status.SignedIn {
		t.Fatalf("after the restore the status is %+v", status)
	}
	Contains(t, chat.CLI("chat", "export", chat.ID), "Done with: remember the heron")

	const prompt = "which bird was it"
	outputs := chat.Ask(prompt, codextest.Run("echo after | tee -a "+strings.Join(userFiles, " ")+" && cat "+strings.Join(userFiles, " ")))
	Contains(t, outputs, strings.Repeat("before\nafter\n", len(userFiles)))
	request, _ := chat.Cloud.LastRequest(prompt)
	Contains(t, string(request.Body), "Done with: remember the heron")
	if logins := chat.Cloud.Counts().Logins; logins != 1 {
		t.Errorf("there were %d logins", logins)
	}
	return chat.Container
}

// checkLean looks at a backup that has just been restored.
func checkLean(t *testing.T, d *Device, backup Backup) {
	for _, file := range backup.Files {
		name, state := strings.CutPrefix(file, "/data/")
		if !state {
			continue
		}
		content, err := os.ReadFile(d.Data + "/" + name)
		rig.Check(t, err)
		waste := func(word string) bool { return strings.Contains(name, word) }
		if slices.ContainsFunc([]string{"cache", "log", "tmp", "-locks", "-shm", ".system"}, waste) || strings.HasPrefix(string(content), "\x7fELF") {
			t.Errorf("the backup holds %s, which looks like a cache, a log or a program", file)
		}
	}
}
