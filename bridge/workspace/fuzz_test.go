package workspace

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

// Whatever a path says, the kernel must agree with each guard about where it leads.
func FuzzPath(f *testing.F) {
	for _, seed := range []string{
		"", ".", "notes/plan.md", "notes//./plan.md/", "50% #1 café?.txt", "..", "../other/secret", "notes/../../other", "/etc", "a\x00b", `..\other`,
		"out/secret", "out/new", "out/../new", "up/other/secret", "up/ws/new", "in/plan.md", "in/../new", "steer/new", "nowhere", "loop/new", ".CODEX/new", "new/../../other/new",
	} {
		f.Add(seed)
	}
	top, err := filepath.EvalSymlinks(f.TempDir())
	check := func(err error) {
		if err != nil {
			f.Fatal(err)
		}
	}
	check(err)
	dir := top + "/ws"
	for _, name := range []string{"ws/notes/plan.md", "ws/.codex/rules", "other/secret"} {
		check(os.MkdirAll(filepath.Dir(top+"/"+name), 0o755))
		check(os.WriteFile(top+"/"+name, []byte(name), 0o644))
	}
	for link, target := range map[string]string{"in": "notes", "out": top + "/other", "up": "..", "steer": ".codex", "nowhere": "../other/new", "loop": "loop"} {
		check(os.Symlink(target, dir+"/"+link))
	}
	root, err := (&Folders{Dir: top}).Open("ws")
	check(err)
	f.Cleanup(func() { root.Close() })

	f.Fuzz(func(t *testing.T, typed string) {
		if back, err := FromToken(Token(typed)); back != typed || err != nil {
			t.Errorf("its token reads as %q, %v", back, err)
		}
		if checkName(typed) == nil && (filepath.Base(typed) != typed || !filepath.IsLocal(typed) || strings.ContainsAny(typed, "\n\x00")) {
			t.Error("it passes as a workspace's name")
		}
		if !filepath.IsAbs(typed) && Writable(dir, typed) {
			// The longest beginning that exists is where the write would be.
			for known := dir + "/" + typed; ; known = known[:strings.LastIndex(known, "/")] {
				if _, err := os.Lstat(known); err != nil {
					continue
				}
				place, err := filepath.EvalSymlinks(known)
				if err != nil || !strings.HasPrefix(place+"/", dir+"/") || strings.HasPrefix(place+"/", dir+"/.codex/") {
					t.Errorf("a patch may write it, in %q, %v", place, err)
				}
				break
			}
		}
		clean, err := Clean(typed)
		if err != nil {
			return
		}
		if again, _ := Clean(clean); again != clean || !filepath.IsLocal(clean) {
			t.Fatalf("it is cleaned to %q, and then to %q", clean, again)
		}
		text, err := root.ReadText(clean, "")
		if strings.HasPrefix(code(err), "fault") || err == nil && !strings.HasPrefix(text.Text, "ws/") {
			t.Errorf("reading it gave %q, %v", text.Text, err)
		}
	})
}

// A save changes nothing but what was edited, and reads back as it was typed.
func FuzzText(f *testing.F) {
	for _, content := range []string{"", "a\nb\n", "a\r\nb\nc\r", "\xef\xbb\xbfa\r\n", "\xff\xfea\x00\r\x00\n\x00", "\x00a\x00b\x00\n", "caf\xe9\r\n", "\x00\x01"} {
		f.Add([]byte(content), "a\n\né\nb")
	}
	f.Fuzz(func(t *testing.T, content []byte, edited string) {
		read, err := Decode(content)
		if err != nil || !utf8.ValidString(edited) || strings.HasPrefix(edited, "\ufeff") {
			return
		}
		text, was, _ := decodeText(content, "")
		if same, err := was.encodeText(keepLineEnds(text, read.Text)); err != nil || !bytes.Equal(same, content) {
			t.Fatalf("saved unchanged, it is %q, %v", same, err)
		}
		saved, err := FileEdit{Text: edited, Version: read.Version}.Applied(content)
		if err != nil {
			return
		}
		back, err := Decode(saved)
		if err != nil || back.Encoding != read.Encoding || back.Text != lineFeeds.Replace(edited) {
			t.Errorf("it was saved as %q", saved)
		}
	})
}
