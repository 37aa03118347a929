//go:build system

package imagetest

import (
	"debug/elf"
	"debug/macho"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/api"
	"codexbridge/bridge/browser"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/codex/codextest"
)

func unpacked(arch string) string {
	return fmt.Sprintf("codex-bridge-%s-linux-%s", image.Manifest.Version, arch)
}

func TestEveryArchiveIsBuiltForItsSystem(t *testing.T) {
	t.Parallel()
	checkout, dir := rig.Checkout(t), rig.TempDir(t)
	Run(t, "make", "-C", checkout, "dist", "DIST="+dir+"/dist", "COMPRESS=gzip -1")
	Run(t, "env", "--chdir", dir+"/dist", "sha256sum", "--check", "SHA256SUMS")

	for arch, machine := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		Run(t, "tar", "--extract", "--directory", dir, "--file", dir+"/dist/"+unpacked(arch)+".tar.gz")
		for _, program := range []string{"bin/codex-bridge", "lib/codex/bin/codex", "lib/codex/bin/codex-code-mode-host", "lib/codex/codex-resources/bwrap"} {
			file, err := elf.Open(dir + "/" + unpacked(arch) + "/" + program)
			rig.Check(t, err)
			defer file.Close()
			if needs, _ := file.ImportedLibraries(); file.Machine != machine || len(needs) > 0 {
				t.Errorf("%s for %s is built for %s, and needs the libraries %s", program, arch, file.Machine, needs)
			}
		}
	}

	for arch, cpu := range map[string]macho.Cpu{"amd64": macho.CpuAmd64, "arm64": macho.CpuArm64} {
		name := fmt.Sprintf("codex-bridge-%s-macos-%s", image.Manifest.Version, arch)
		Run(t, "tar", "--extract", "--directory", dir, "--file", dir+"/dist/"+name+".tar.gz")
		file, err := macho.Open(dir + "/" + name + "/bin/codex-bridge")
		rig.Check(t, err)
		defer file.Close()
		if file.Cpu != cpu {
			t.Errorf("the program for macOS on %s is built for %s", arch, file.Cpu)
		}
	}
}

func TestArchiveRunsAnywhere(t *testing.T) {
	t.Parallel()
	checkout, dir := rig.Checkout(t), rig.TempDir(t)
	Run(t, "make", "-C", checkout, "dist-amd64", "DIST="+dir+"/dist", "COMPRESS=gzip -1")
	Run(t, "tar", "--extract", "--directory", dir, "--file", dir+"/dist/"+unpacked("amd64")+".tar.gz")

	// An ordinary user, with no network, only Chromium on the PATH and the checkout out of sight.
	const hidden = `mount -t tmpfs none "$0"; exec setpriv --reuid 65534 --regid 65534 --clear-groups env -i "$@"`
	program, data := dir+"/"+unpacked("amd64")+"/bin/codex-bridge", dir+"/data"
	Run(t, "install", "--directory", "--owner=65534", data)
	chromium, err := exec.LookPath("chromium-headless-shell")
	rig.Check(t, err)
	Run(t, "ln", "--symbolic", chromium, dir)
	server := rig.Spawn(t, nil, nil, "unshare", "--mount", "--net", "sh", "-ec", "ip link set lo up; "+hidden, checkout, "PATH="+dir, program, "serve", "--data", data, "--enable-browser")
	server.AwaitOutput("#pair=")
	var status api.Status
	Await(t, "the readiness checks", func() bool {
		rig.Check(t, json.Unmarshal([]byte(Run(t, program, "status", "--json", "--data", data)), &status))
		return status.Reason != codex.Starting
	})
	if !status.Ready {
		t.Errorf("the unpacked archive is not ready: %s", status.Message)
	}
	if status := awaitBrowser(t, data); status.State != browser.On {
		t.Errorf("for an ordinary user: %s", status.Message)
	}
	server.Signal(syscall.SIGTERM)
	server.Result()

	// Codex ignores a bwrap inside a Git checkout, such as a home directory with versioned dotfiles.
	Run(t, "git", "init", "--quiet", dir)
	// The scripted cloud is on this machine's loopback, so the chat needs that much of the network.
	cloud, err := codextest.Start(dir)
	rig.Check(t, err)
	defer cloud.Close()
	rig.Check(t, os.Chmod(cloud.CAFile, 0o644))
	cloud.Script("write", codextest.Run("echo hello >note.txt"), codextest.Say("Written."))
	server = rig.Spawn(t, nil, nil, "unshare", "--mount", "sh", "-ec", hidden, checkout, "PATH="+dir,
		program, "serve", "--data", data, "--listen", "127.0.0.1:0", "--cloud-url", cloud.URL, "--cloud-ca", cloud.CAFile)
	server.AwaitOutput("#pair=")
	Run(t, program, "login", "--data", data)
	chat := strings.TrimSpace(Run(t, program, "chat", "new", "--data", data, "--workspace", "notes", "--mode", "auto"))
	answer := Run(t, program, "chat", "send", "--data", data, chat, "write")
	if note, err := os.ReadFile(data + "/workspaces/notes/note.txt"); !strings.Contains(answer, "Written.") || string(note) != "hello\n" {
		t.Errorf("the chat answered %q and wrote %q: %v", answer, note, err)
	}
	server.Signal(syscall.SIGTERM)
	server.Result()

	if texts, err := os.ReadFile(dir + "/" + unpacked("amd64") + "/licences/go.txt"); !strings.Contains(string(texts), "=== go.etcd.io/bbolt ===") {
		t.Errorf("the archive lacks its licences: %v", err)
	}
}
