package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"codexbridge/addon/e2e/rig"
)

// The relay is this test binary under the name "codex". It runs the real one,
// and keeps these files in CODEX_HOME, where Codex's user may write.
const (
	sentFile     = "relay-sent.jsonl"     // what the bridge sent
	receivedFile = "relay-received.jsonl" // what Codex sent
	extrasFile   = "relay-extras.jsonl"   // written by a test: lines to slip in before a turn's first delta
)

// installRelay lays out a folder like Codex's own, and returns its bin/codex.
// The real binary must be inside: it runs itself in the sandbox, which sees only that folder.
func installRelay(t rig.T, codex string) string {
	self, err := os.Executable()
	rig.Check(t, err)
	from, to := filepath.Join(codex, "../.."), rig.TempDir(t)
	for name, source := range map[string]string{
		"bin/codex":                self,
		"bin/codex-real":           codex,
		"bin/codex-code-mode-host": from + "/bin/codex-code-mode-host",
		"codex-resources/bwrap":    from + "/codex-resources/bwrap",
		"codex-package.json":       from + "/codex-package.json",
	} {
		target := filepath.Join(to, name)
		rig.Check(t, os.MkdirAll(filepath.Dir(target), 0o755))
		if os.Link(source, target) != nil {
			rig.Spawn(t, nil, nil, "cp", source, target).Result()
		}
	}
	return filepath.Join(to, "bin/codex")
}

func relay() int {
	if err := runRelay(); err != nil {
		fmt.Fprintln(os.Stderr, "relay:", err)
		return 1
	}
	return 0
}

func runRelay() error {
	home := os.Getenv("CODEX_HOME")
	record := func(name string) (*os.File, error) {
		return os.OpenFile(filepath.Join(home, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	}
	sent, err := record(sentFile)
	if err != nil {
		return err
	}
	received, err := record(receivedFile)
	if err != nil {
		return err
	}
	codex := exec.Command(os.Args[0]+"-real", os.Args[1:]...)
	codex.Stdin, codex.Stderr = io.TeeReader(os.Stdin, sent), os.Stderr
	codex.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	stdout, err := codex.StdoutPipe()
	if err != nil {
		return err
	}
	if err := codex.Start(); err != nil {
		return err
	}
	lines := bufio.NewScanner(io.TeeReader(stdout, received))
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		fmt.Printf("%s%s\n", takeExtras(filepath.Join(home, extrasFile), lines.Bytes()), lines.Bytes())
	}
	return lines.Err()
}

// takeExtras returns the extra lines, once, when line is a delta. $IDS in them
// stands for the delta's threadId and turnId members.
func takeExtras(path string, line []byte) string {
	if !bytes.Contains(line, []byte(`"item/agentMessage/delta"`)) {
		return ""
	}
	var delta struct {
		Params struct{ ThreadID, TurnID string }
	}
	extras, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(line, &delta) != nil {
		return ""
	}
	os.Remove(path)
	return strings.ReplaceAll(string(extras), "$IDS", fmt.Sprintf(`"threadId":%q,"turnId":%q`, delta.Params.ThreadID, delta.Params.TurnID))
}

// message is one line of the protocol.
type message struct {
	ID, Result, Error json.RawMessage
	Method            string
	line              string
}

// recorded reads one of the relay's files, up to its last whole line.
func recorded(t *testing.T, b *rig.Bridge, name string) (messages []message) {
	t.Helper()
	for line := range strings.Lines(readFile(t, b.Path("codex", name))) {
		if strings.HasSuffix(line, "\n") {
			m := rig.Decode[message](t, line)
			m.line = line
			messages = append(messages, m)
		}
	}
	return messages
}
