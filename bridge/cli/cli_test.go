package cli

import (
	"context"
	"io"
	"strings"
	"testing"
)

func TestMistakesSayWhatToDo(t *testing.T) {
	t.Setenv("CODEX_BRIDGE_DATA", t.TempDir())
	for line, want := range map[string]string{
		"task|rm|ID":                  "did you mean delete?",
		"chat|serch":                  "did you mean search?",
		"chat|send|ID":                "missing TEXT",
		"chat|send|ID|two|words":      `"words" is one argument too many`,
		"chat|send|ID|-x":             "put -- before it",
		"chat|list|--all":             "--all; see `codex-bridge chat list --help`",
		"chat|delete|":                "the ID is empty",
		"file|put":                    "missing SOURCE;",
		"request|answer|ID|{} accept": "something follows",
	} {
		var stderr strings.Builder
		root := New("", new(string))
		root.SetErr(&stderr)
		if status := Run(t.Context(), root, strings.Split(line, "|")); status != 1 || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s exited with %d and said %q, want %q", line, status, &stderr, want)
		}
	}
}

func TestAnInterruptEndsTheWaitForStdin(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	stdin, typing := io.Pipe()
	defer typing.Close()
	go func() {
		io.WriteString(typing, "half a message")
		interrupt()
	}()
	var stderr strings.Builder
	root := New("", new(string))
	root.SetIn(stdin)
	root.SetErr(&stderr)
	if status := Run(ctx, root, []string{"chat", "send", "ID", "-"}); status != 1 || stderr.String() != "codex-bridge: interrupted\n" {
		t.Errorf("it exited with %d and said %q", status, &stderr)
	}
}
