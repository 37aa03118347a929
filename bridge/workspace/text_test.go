package workspace

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

// wide spells text as UTF-16, with the low byte of each unit first or second.
func wide(text string, low int) string {
	var content []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		var pair [2]byte
		pair[low], pair[1-low] = byte(unit), byte(unit>>8)
		content = append(content, pair[:]...)
	}
	return string(content)
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	r := opened(t)
	for content, want := range map[string]string{
		"":                                   "UTF-8 ",
		"\xef\xbb\xbfé;b\r\n1\r2\n":          "UTF-8 é;b\n1\n2\n",
		"\x1b[1mlog\ufffd":                   "UTF-8 \x1b[1mlog\ufffd",
		wide("\ufeff家\t😀\r\n", 0):            "UTF-16 家\t😀\n",
		wide("\ufeffé", 1):                   "UTF-16 é",
		wide("no mark é\r\n", 0):             "not_text",
		"Gr\xf6\xdfe;5 \x80\r\n\x93ok\x94":   "unknown_encoding",
		"\xcf\xf0\xe8\xe2\xe5\xf2;1":         "unknown_encoding", // Windows-1251
		"\x93\xfa\x96\xd8\x82\xcc\x89\xc6":   "unknown_encoding", // Shift JIS
		"café crème \xe9":                    "unknown_encoding",
		"\xff\xfea":                          "unknown_encoding",
		"\xff\xfe\x00\x00a\x00\x00\x00":      "not_text",
		"PK\x03\x04\x00\x00\x08\x00\x00\x01": "not_text",
		strings.Repeat("a", MaxText+1):       "too_large",
	} {
		must(t, os.WriteFile(r.Dir()+"/a", []byte(content), 0o644))
		if text, err := r.ReadText("a", ""); code(err) != want && (err != nil || text.Encoding+" "+text.Text != want) {
			t.Errorf("%.40q gave %s %q, %v", content, text.Encoding, text.Text, err)
		}
	}
}

// Each file is built from its lines, changed in a few of them, and built again: saving must give exactly that.
func TestSavingChangesNoOtherByte(t *testing.T) {
	t.Parallel()
	r := opened(t)
	must(t, r.folders.SetEncoding("ws", "windows-1252"))
	spellings := []func(string) string{
		func(text string) string { return text },
		func(text string) string { return "\ufeff" + text },
		func(text string) string { return wide("\ufeff"+text, 0) },
		func(text string) string { return wide("\ufeff"+text, 1) },
		strings.NewReplacer("é", "\xe9", "€", "\x80").Replace,
	}
	random := rand.New(rand.NewPCG(7, 8))
	for round := range 200 {
		spell, ends := spellings[round%len(spellings)], [][]string{{"\n"}, {"\r\n"}, {"\r"}, {"\n", "\r\n", "\r"}}[random.IntN(4)]
		lines := []string{"é first" + ends[0]}
		for n := range random.IntN(12) {
			lines = append(lines, strings.Repeat("é; ", n+1)+ends[random.IntN(len(ends))])
		}
		lines = append(lines, []string{"", "last"}[random.IntN(2)])
		must(t, os.WriteFile(r.Dir()+"/a", []byte(spell(strings.Join(lines, ""))), 0o755))
		read, err := r.ReadText("a", "")
		must(t, err)
		for at := len(lines) - 2; at > 0; at -= 2 + random.IntN(3) {
			switch end := func(line string) string { return line[len(strings.TrimRight(line, "\r\n")):] }; random.IntN(4) {
			case 0:
				lines[at] = "5 €" + end(lines[at])
			case 1:
				lines = slices.Delete(lines, at, at+1)
			case 2:
				lines = slices.Insert(lines, at+1, "new"+end(lines[at]))
			}
		}
		want := strings.Join(lines, "")
		_, err = r.SaveText("a", FileEdit{Text: lineFeeds.Replace(want), Version: read.Version})
		got, _ := os.ReadFile(r.Dir() + "/a")
		if info, _ := r.Lstat("a"); err != nil || string(got) != spell(want) || info.Mode()&0o100 == 0 {
			t.Fatalf("%q became %q, %v, %v; want %q", read.Text, got, info.Mode(), err, spell(want))
		}
	}
}

func TestAnyEditReadsBackAsItWasTyped(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	of := func(pieces ...string) (text string) {
		for range random.IntN([]int{12, 400}[random.IntN(20)/19]) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 3000 {
		was, text := of("a", "b", "\n", "\r", "\r\n"), of("a", "b", "\n")
		if got := keepLineEnds(was, text); lineFeeds.Replace(got) != text || keepLineEnds(was, lineFeeds.Replace(was)) != was {
			t.Fatalf("%q, edited to %q, became %q", was, text, got)
		}
	}
}

func TestSavingRefusesWhatWouldLoseSomething(t *testing.T) {
	r := opened(t, "target")
	must(t, os.WriteFile(r.Dir()+"/a", []byte("caf\xe9"), 0o644), os.Symlink("target", r.Dir()+"/link"))
	version := versionOf([]byte("caf\xe9"))
	before := tree(r.Dir())
	for _, c := range []struct{ name, text, version, want string }{
		{"a", "thé", "stale", "changed"},
		{"gone", "thé", version, "changed"},
		{"a", "家", version, "bad_character"},
		{"a", strings.Repeat("a", MaxText+1), version, "too_large"},
		{"link", "new", versionOf([]byte("target")), "not_a_file"},
		{"a", "café", "from before a save whose reply was lost", ""},
	} {
		if _, err := r.SaveText(c.name, FileEdit{Text: c.text, Version: c.version, Encoding: "latin1"}); code(err) != c.want || tree(r.Dir()) != before {
			t.Errorf("saving %.20q as %s gave %v and %s", c.text, c.name, err, tree(r.Dir()))
		}
	}
}
