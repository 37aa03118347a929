package imagetest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/api"
	"codexbridge/bridge/codex"
)

// Container is one run of the add-on.
type Container struct {
	*Device
	Written string // holds whatever it has changed in the image's own files

	profile string
	bundle  string
	main    *rig.Command
}

// Start runs the add-on in a fresh container, and returns once the image's
// health check passes. Without a profile it is told not to ask for AppArmor.
func (d *Device) Start(profile string) *Container {
	t := d.t
	t.Helper()
	c := &Container{Device: d, profile: profile, bundle: rig.TempDir(t)}
	c.Written = c.bundle + "/written"
	Run(t, "mkdir", c.Written, c.bundle+"/work")
	Mount(t, "-t", "overlay", "-o", fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s/work", d.Root, c.Written, c.bundle), "overlay", c.bundle+"/root")
	rig.Check(t, os.WriteFile(c.bundle+"/hosts", []byte("127.0.0.1 localhost\n"+supervisorAddress+" supervisor hassio\n"+webHosts), 0o644))
	os.Remove(d.Data + "/options.json") // the Supervisor's is always root's, and new
	WriteJSON(t, d.Data+"/options.json", d.Options)
	WriteJSON(t, c.bundle+"/config.json", c.spec())

	c.main = rig.Spawn(t, nil, nil, c.runc("run", "--bundle", c.bundle, c.id())...)
	t.Cleanup(func() {
		if c.main.Running() {
			Run(t, c.runc("kill", c.id(), "KILL")...)
			c.main.Wait()
		}
	})
	Await(t, "the health check to pass", func() bool {
		if !c.main.Running() {
			t.Fatalf("the container exited with code %d", c.main.Wait())
		}
		return c.Healthy()
	})
	return c
}

// WriteJSON makes a file that only root can read.
func WriteJSON(t rig.T, path string, value any) {
	t.Helper()
	content, err := json.Marshal(value)
	rig.Check(t, err)
	rig.Check(t, os.WriteFile(path, content, 0o600))
}

func (c *Container) id() string { return "codex-bridge-" + filepath.Base(c.bundle) }

func (c *Container) runc(args ...string) []string {
	return append([]string{"runc", "--root", c.bundle + "/state"}, args...)
}

func (c *Container) inside(argv ...string) []string {
	return append(c.runc("exec", c.id()), argv...)
}

// Healthy runs the image's HEALTHCHECK.
func (c *Container) Healthy() bool {
	argv := c.inside(c.Image.Config.Healthcheck.Test[1:]...)
	return exec.Command(argv[0], argv[1:]...).Run() == nil
}

// Exec runs a command as `docker exec` does, and returns its output.
func (c *Container) Exec(argv ...string) string {
	c.t.Helper()
	return Run(c.t, c.inside(argv...)...)
}

// Under returns the command line that runs argv in the container under another AppArmor profile.
func (c *Container) Under(profile string, argv ...string) []string {
	return append(c.runc("exec", "--apparmor", profile, c.id()), argv...)
}

// CLI runs a client command and returns its output.
func (c *Container) CLI(args ...string) string {
	c.t.Helper()
	return c.Exec(append([]string{"codex-bridge"}, args...)...)
}

// Log is what the Log tab would show.
func (c *Container) Log() string { return c.main.Stdout.String() + c.main.Stderr.String() }

// Status waits for the verdict of the readiness checks.
func (c *Container) Status() (status api.Status) {
	c.t.Helper()
	Await(c.t, "the readiness checks", func() bool {
		rig.Check(c.t, json.Unmarshal([]byte(c.CLI("status", "--json")), &status))
		return status.Reason != codex.Starting
	})
	return status
}

// SignIn waits until the add-on is ready, and completes a device login.
func (c *Container) SignIn() *Container {
	c.t.Helper()
	if status := c.Status(); !status.Ready {
		c.t.Fatalf("the add-on is not ready: %s", status.Message)
	}
	c.CLI("login")
	return c
}

// Stop sends SIGTERM, and fails unless the add-on exits with 0 before the Supervisor would kill it.
func (c *Container) Stop() {
	c.t.Helper()
	Run(c.t, c.runc("kill", c.id(), "TERM")...)
	kill := c.runc("kill", c.id(), "KILL")
	defer time.AfterFunc(time.Duration(c.Manifest.Timeout)*time.Second, func() { exec.Command(kill[0], kill[1:]...).Run() }).Stop()
	if code := finish(c.t, c.main); code != 0 {
		c.t.Fatalf("after SIGTERM the add-on exited with code %d", code)
	}
	if strings.Contains(c.Log(), Token) {
		c.t.Fatalf("the log holds the Supervisor's token")
	}
}

func finish(t rig.T, cmd *rig.Command) (code int) {
	t.Helper()
	Await(t, "the end of "+cmd.String(), func() bool { return !cmd.Running() })
	return cmd.Wait()
}
