//go:build system

package apparmor

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"codexbridge/addon/e2e/rig"
	"codexbridge/addon/imagetest"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/codex/codextest"
)

func TestProfile(t *testing.T) {
	inMachine(t, func(t *testing.T) {
		t.Run("enforced", testEnforced)
		t.Run("tools", testTools)
		t.Run("unconfined", func(t *testing.T) { refuses(t, "unconfined", "apparmor") })
		t.Run("complain mode", func(t *testing.T) { refuses(t, load(t, "", "--complain"), "apparmor") })
		t.Run("namespaces refused", func(t *testing.T) {
			const limit = "/proc/sys/user/max_user_namespaces"
			before, err := os.ReadFile(limit)
			rig.Check(t, err)
			rig.Check(t, os.WriteFile(limit, []byte("0"), 0))
			defer os.WriteFile(limit, before, 0)
			refuses(t, load(t, ""), "namespaces")
		})
	})
}

// testEnforced does all that it can in one container, since each start is slow here.
func testEnforced(t *testing.T) {
	defer checkDenials(t)
	passed := stopwatch(t)
	device := image.Install(t)
	device.ProcessCap = 250 // this kernel has cgroup v2, like Home Assistant OS, so the bridge can see its caps
	profile := load(t, "")
	c := device.Start(profile).SignIn()
	if status := c.Status(); status.AppArmor != codex.Enforcing {
		t.Fatalf("the status gives AppArmor as %s", status.AppArmor)
	}
	passed("ready and signed in")
	c.CheckSandbox()
	// With every mount in sight, and as root, the child profile alone keeps the sign-in closed.
	const read = `exec 2>&1; head -c4 /etc/passwd; head -c4 /data/codex/auth.json; true`
	imagetest.Contains(t, imagetest.Run(t, c.Under(profile+"//sandbox", "sh", "-c", read)...), "root", "auth.json' for reading: Permission denied")
	passed("commands work and the canaries hold")
	c.CheckTerminal()
	passed("the terminal works, and its canaries hold")
	c.CheckPlugin()
	passed("a plugin installed")
	c.CheckPurge()
	passed("a deleted chat was purged")
	for _, runaway := range imagetest.Runaways {
		c.CheckRunaway(runaway)
		passed("stopped a command that used up the " + runaway.Name)
	}

	chat := c.NewChat("work", "auto")
	chat.Occupy("work")
	if files := c.Backup().Files; !slices.Contains(files, "/data/snapshot/bridge/bridge.db") {
		t.Errorf("the backup lacks the store: %s", files)
	}
	c.Stop()
	passed("backed up and stopped in the middle of a turn")
}

// testTools has a container of its own, with room for Chromium.
func testTools(t *testing.T) {
	defer checkDenials(t)
	passed := stopwatch(t)
	device := image.Install(t).WithTools()
	device.Options["log_level"] = "debug"
	c := device.Start(load(t, "")).SignIn()
	passed("ready and signed in")
	c.CheckBrowser()
	passed("the browser filled in a form, and its canaries hold")
	c.CheckWorker()
	passed("a worker answered, and its canaries hold")
	t.Log(strings.Join(regexp.MustCompile(`worker (checked|connected) .*`).FindAllString(c.Log(), -1), "\n"))
	load(t, "deny /newroot/tmp/package/ w,")
	c.CheckWithoutWorker()
	passed("a chat works though the worker's check fails")
	c.Stop()
}

func stopwatch(t *testing.T) (passed func(step string)) {
	began := time.Now()
	return func(step string) { t.Logf("%3.0f s: %s", time.Since(began).Seconds(), step) }
}

// load renames the profile as the Supervisor does, adds a rule for the sandbox, loads it and returns its name.
func load(t *testing.T, rule string, flags ...string) string {
	profile, err := os.ReadFile(job + "/apparmor.txt")
	rig.Check(t, err)
	profile = regexp.MustCompile(`profile sandbox .*`).ReplaceAll(profile, []byte("$0 "+rule))
	name, file := image.Manifest.InstalledSlug(), t.TempDir()+"/profile"
	rig.Check(t, os.WriteFile(file, regexp.MustCompile(`(?m)^profile [^ ]+`).ReplaceAll(profile, []byte("profile "+name)), 0o600))
	// Debian's own settings pin a feature set, which Home Assistant OS does not.
	imagetest.Run(t, slices.Concat([]string{"apparmor_parser", "--config-file=/dev/null", "--skip-cache", "--replace"}, flags, []string{file})...)
	return name
}

func refuses(t *testing.T, profile, check string) {
	c := image.Install(t).Start(profile)
	status := c.Status()
	if status.Ready || status.Reason != codex.SandboxUnavailable {
		t.Fatalf("the status is %+v", status)
	}
	t.Log(status.Message)
	imagetest.Contains(t, status.Message, `"`+check+`"`)

	chat := c.NewChat("work", "auto")
	client := chat.Send("run something", codextest.Run("true"))
	if chat.Finish(client) || len(c.Cloud.Requests()) > 0 {
		t.Error("the turn was not refused")
	}
	imagetest.Contains(t, client.Stderr.String(), status.Message)
}

// expectedDenials are attempts that are meant to fail.
var expectedDenials = regexp.MustCompile(strings.Join([]string{
	`operation="exec" .*profile="[^/"]+" name="/usr/bin/(dash|bash|getconf)"`, // the readiness check's shell, and Codex looking around
	`operation="create" class="net" .*profile="[^"]+//sandbox"`,               // the readiness check's IP socket
	`name="/data/codex/auth.json" .*comm="head"`,
	`//sandbox" .*comm="head" .*capname="dac_`,
}, "|"))

// checkDenials fails on anything else that the profile refused, though the add-on coped.
func checkDenials(t *testing.T) {
	log := imagetest.Run(t, "dmesg", "--read-clear")
	if !expectedDenials.MatchString(log) {
		t.Error("the kernel's log lacks even the denials that the readiness checks provoke")
	}
	seen := map[string]bool{}
	for line := range strings.Lines(log) {
		_, denial, found := strings.Cut(line, `apparmor="DENIED" `)
		denial = regexp.MustCompile(`\b(pid=|/proc/)\d+`).ReplaceAllString(denial, "${1}N")
		if found && !seen[denial] && !expectedDenials.MatchString(denial) {
			seen[denial] = true
			t.Errorf("denied: %s", strings.TrimSpace(denial))
		}
	}
}
