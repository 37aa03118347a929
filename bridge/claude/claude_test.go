package claude

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"codexbridge/bridge/transcript"
)

func row(id, parent, kind, content string) string {
	return fmt.Sprintf(`{"type":%q,"uuid":%q,"parentUuid":%q,"message":{"content":%s}}`+"\n", kind, id, parent, content)
}

func text(said string) string { return fmt.Sprintf(`[{"type":"text","text":%q}]`, said) }

var saved = row("1", "", "user", `"Hello"`) +
	`{"type":"api-request-blob","text":"private"}` + "\n" +
	row("2", "1", "assistant", text("Hi")) +
	row("3", "2", "user", text("Rewound")) +
	row("4", "3", "assistant", text("Abandoned")) +
	row("5", "2", "user", `"<command-name>/model</command-name>"`) +
	row("6", "5", "user", `[{"type":"text","text":"<system-reminder>x"},{"type":"text","text":"Run"}]`) +
	row("7", "6", "assistant", `[{"type":"tool_use","id":"a","name":"Bash","input":{"command":"false"}}]`) +
	row("8", "7", "assistant", `[{"type":"tool_use","id":"b","name":"Bash","input":{"command":"sleep 9"}}]`) +
	row("9", "7", "user", `[{"type":"tool_result","tool_use_id":"a","is_error":true,"content":"Exit code 1\nno"}]`) +
	row("10", "8", "user", text("[Request interrupted by user]"))

func TestReplayShowsWhatAPersonSaw(t *testing.T) {
	past, err := replay("/w", strings.NewReader(saved))
	var got []string
	for _, p := range past {
		got = append(got, fmt.Sprintf("%s/%s/%s", p.Kind, p.Result(), p.Text))
	}
	want := []string{
		"user/completed/Hello", "answer/completed/Hi", "end/completed/",
		"user/completed/Run", "command/exit status 1/no", "command/stopped/", "end/stopped/",
	}
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %q, %v", got, err)
	}
}

func TestADamagedSessionStillHasWholeTurns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		from := random.IntN(len(saved))
		damaged := saved[:from] + saved[from+random.IntN(len(saved)-from):]
		past, err := replay("/w", strings.NewReader(damaged))
		within := false
		for _, p := range past {
			if within == (p.Kind == transcript.User) || p.Status == "" {
				t.Fatalf("a stray %s from:\n%s", p.Kind, damaged)
			}
			within = p.Kind != transcript.End
		}
		if err != nil || within {
			t.Fatalf("%v, or a turn with no end, from:\n%s", err, damaged)
		}
	}
}

func TestFolderNames(t *testing.T) {
	for dir, want := range map[string]string{
		"/home/Az/my_app.09":           "-home-Az-my-app-09",
		"/é [x]*/😀":                    "----x-----",
		"/" + strings.Repeat("a", 200): "-" + strings.Repeat("a", 199) + "*",
	} {
		if got := folderOf(dir); got != want {
			t.Errorf("%s is kept in %s, want %s", dir, got, want)
		}
	}
}

func TestThePathNeverLeadsIntoTheWorkspace(t *testing.T) {
	if got := new(Program).environment([]string{"PATH=.:/bin::node_modules/.bin:/usr/bin:"})[0]; got != "PATH=/bin:/usr/bin" {
		t.Fatal(got)
	}
}
