package shell

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestOnlyPlainReadingGoesUnasked(t *testing.T) {
	for _, script := range []string{
		"ls -la", "cat *.yaml | wc -l", "cd src && rg -n 'a|b' --glob '*.go' 2>/dev/null", `grep -r "it's" . | sort -u | head`,
		"sed -n '1,200p' a.txt", "find . -name '*.md' -maxdepth 2", "pwd; ls\ncat a 2>&1",
	} {
		if !OnlyReads(script) {
			t.Errorf("%q would be asked about", script)
		}
	}
	for _, script := range []string{
		"", "rm a", "./ls", "ls; rm a", "ls | tee a", "ls | xargs rm", "cat a > b", "cat a 2> b", "cat <<x\nx", "ls &", "> a",
		"echo $(rm a)", "echo `rm a`", `echo "$(rm a)"`, "cat <(rm a)", "PATH=. ls", "(ls)", "ls() { rm a; }; ls", "echo $HOME",
		"find . -delete", `find . -de\lete`, `find . "-ex"ec rm {} +`, "find . -fprint a", "find *", "find . -{delete,print}", `find . $'-delete'`,
		"rg --pre ./x a", "rg -nz a", "sort -o a a", "sort --compress-program=x a", "sed -i s/a/b/ a", "sed -n 1p -i a", "sed -n '1w a' b",
		"git status", "echo \"$\\\n(rm a)\"", "ls #\rrm a", "cat 'a", strings.Repeat("(", 60_000),
	} {
		if OnlyReads(script) {
			t.Errorf("%.40q would run unasked", script)
		}
	}
}

func TestOnlyTheSystemShellIsUnwrapped(t *testing.T) {
	for command, want := range map[string]string{
		`/bin/bash -c "echo \"it's\" "'$x'`: `echo "it's" $x`,
		`/usr/bin/sh -c ls`:                 "ls",
		`./bash -c ls`:                      "",
		`/bin/bash -lc ls`:                  "",
		`/bin/bash -c ls extra`:             "",
	} {
		if got, ok := Script(command); ok != (want != "") || ok && got != want || !ok && got != command {
			t.Errorf("Script(%q) = %q, %v", command, got, ok)
		}
	}
}

// A card must show what will run, so our reading of quotes has to be the shell's.
func TestWordsAreReadAsBashReadsThem(t *testing.T) {
	pieces := []string{"a", "-", " ", "é", `\`, `\\`, `'`, `"`, `\"`, `\'`, `\$`, "\\\n", "#", "!", "$", "=", "'\n'"}
	random := rand.New(rand.NewPCG(5, 6))
	var lines, want []string
	for len(lines) < 2000 {
		line := "say x"
		for range random.IntN(10) {
			line += pieces[random.IntN(len(pieces))]
		}
		line += "z"
		if calls, ok := plainCalls(line); ok && len(calls) == 1 {
			lines, want = append(lines, line), append(want, strings.Join(calls[0].words[1:], "|")+"|")
		}
	}
	bash := exec.Command("bash")
	bash.Stdin = strings.NewReader("say() { printf '%s|' \"$@\"; printf '\\0'; }\n" + strings.Join(lines, "\n"))
	out, err := bash.Output()
	got := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("%q: bash reads %q, we read %q", lines[i], got[i], want[i])
		}
	}
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("bash ran %d of %d lines: %v", len(got), len(want), err)
	}
}
