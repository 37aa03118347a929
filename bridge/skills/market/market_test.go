package market

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/skills/market/markettest"
)

func TestAddressesAsPeoplePasteThem(t *testing.T) {
	const head = "https://github.com/o/r/archive/HEAD.zip ."
	for typed, want := range map[string]string{
		"o/r": head, " o/r/ \n": head, "github.com/o/r": head, "<https://GitHub.com/o/r/>": head, `"http://github.com/o/r.git"`: head,
		"git@github.com:o/r.git": head, "ssh://git@github.com:22/o/r": head, "$ git clone https://github.com/o/r.git": head,
		"/plugin marketplace add o/r": head, "https://github.com/o/r?tab=readme-ov-file#readme": head,
		"o/r@v1.2":        "https://github.com/o/r/archive/v1.2.zip .",
		"o/r.js#fix/typo": "https://github.com/o/r.js/archive/fix/typo.zip .",
		"https://github.com/o/r/tree/main/a%20b/":                             "https://github.com/o/r/archive/main.zip a b",
		"https://github.com/o/r/blob/dev/.agents/plugins/marketplace.json#L3": "https://github.com/o/r/archive/dev.zip .",
		"https://github.com/o/r/releases/tag/v2":                              "https://github.com/o/r/archive/v2.zip .",
		"https://github.com/o/r/archive/refs/heads/main.tar.gz":               "https://github.com/o/r/archive/refs/heads/main.tar.gz .",
		"https://gitlab.com/group/sub/r":                                      "https://gitlab.com/group/sub/r/-/archive/HEAD/r.zip .",
		"https://code.example/o/r/-/tree/main/x?ref_type=heads":               "https://code.example/o/r/-/archive/main/r.zip x",
		"codeberg.org/o/r/src/branch/main":                                    "https://codeberg.org/o/r/archive/main.zip .",
		"https://files.example/m.ZIP?key=1":                                   "https://files.example/m.ZIP?key=1 .",

		"": "", "plugins": "", "/config/market": "", "./a/b": "", "../a/b": "", "file:///etc/a.zip": "", "https://github.com/o": "",
		"https://me:token@github.com/o/r": "", "two words/r": "",
	} {
		remote, err := Locate(typed)
		if got := strings.TrimSpace(remote.URL + " " + remote.Folder); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q and %v, want %q", typed, got, err, want)
		}
	}
}

func TestAnyAddressGivesHTTPSAndAFolderInside(t *testing.T) {
	pieces := strings.Fields(`https:// http:// git@ github.com gitlab.x / / / .. . %2e%2e tree blob - @ # ? : o r .git .zip`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		typed := []string{"", "github.com/o/r/", "github.com/o/r/tree/x/"}[random.IntN(3)]
		for range random.IntN(9) {
			typed += pieces[random.IntN(len(pieces))]
		}
		if remote, err := Locate(typed); err == nil && (!strings.HasPrefix(remote.URL, "https://") || !filepath.IsLocal(remote.Folder)) {
			t.Fatalf("%q gives %+v", typed, remote)
		}
	}
}

func open(t *testing.T, content []byte) (*Archive, error) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "a.zip")
	if err := os.WriteFile(name, content, 0o600); err != nil {
		t.Fatal(err)
	}
	a, err := Open(name, ".")
	if err == nil {
		t.Cleanup(func() { a.Close() })
	}
	return a, err
}

func catalogue(t *testing.T, content []byte) (*Archive, []Entry) {
	t.Helper()
	a, err := open(t, content)
	if err != nil {
		t.Fatal(err)
	}
	c, err := a.Catalogue()
	if err != nil {
		t.Fatal(err)
	}
	return a, c.Entries
}

func TestEachEntryIsPlacedOrSaysWhyNot(t *testing.T) {
	files := markettest.Marketplace("m", "a").With(markettest.Files{"plugins/linked": markettest.Link + "a", "plugins/torn/plugin.json": "{"})
	delete(files, catalogues[0])
	cases := [][2]string{
		{`"source":"./plugins/a/"`, "plugins/a"},
		{`"source":"a"`, "plugins/a"},
		{`"source":{"source":"github","repo":"o/r","ref":"main","sha":"abc"}`, "https://github.com/o/r/archive/abc.zip ."},
		{`"source":{"source":"git-subdir","url":"o/r","path":"./x"}`, "HEAD.zip x"},
		{`"source":{"source":"git-subdir","url":"o/r","path":"../x"}`, "outside its repository"},
		{`"source":{"source":"url","url":"./plugins/a"}`, " plugins/a"},
		{`"source":{"source":"git-subdir","url":".\\plugins","path":"a"}`, " plugins/a"},
		{`"source":{"source":"url","url":"../other"}`, "outside its repository"},
		{`"source":"../up"`, "outside its repository"},
		{`"source":"/etc"`, "outside its repository"},
		{`"source":"./plugins/linked"`, "is a link"},
		{`"source":"./plugins/torn"`, "not a JSON object"},
		{`"source":{"source":"npm","package":"p"}`, "does not fetch"},
		{`"source":"a","policy":{"installation":"NOT_AVAILABLE"}`, "not available"},
		{`"source":7`, "does not say where"},
	}
	var listed []string
	for _, c := range cases {
		listed = append(listed, `{"name":"p",`+c[0]+`}`)
	}
	files[catalogues[1]] = "\ufeff" + `{"name":"m","metadata":{"pluginRoot":"./plugins"},"plugins":[` + strings.Join(listed, ",") + `]}`
	_, entries := catalogue(t, files.Zip("top/"))
	for i, c := range cases {
		if e := entries[i]; !strings.Contains(e.Problem, c[1]) && (e.Problem != "" || !strings.HasSuffix(e.Remote+" "+e.Folder, c[1])) {
			t.Errorf("%s gives %+v, want %q", c[0], e, c[1])
		}
	}
}

func TestStampFollowsAPluginsOwnFiles(t *testing.T) {
	files := markettest.Marketplace("m", "a", "b")
	_, before := catalogue(t, files.Zip("m-111/"))
	_, after := catalogue(t, files.With(markettest.Files{"plugins/b/skills/use/SKILL.md": "new"}).Zip("m-222/"))
	if before[0].Stamp != after[0].Stamp || before[1].Stamp == after[1].Stamp {
		t.Errorf("only b has changed, but the entries went from %+v to %+v", before, after)
	}
}

func TestRevisionTellsApartWhatAChecksumDoesNot(t *testing.T) {
	look := func(top, text string) (stamp, revision string) {
		a, entries := catalogue(t, markettest.Marketplace("m", "a").With(markettest.Files{"plugins/a/notes": text}).Zip(top))
		part, err := OpenPart(a.file.Name(), ".", entries[0].Folder)
		if err != nil {
			t.Fatal(err)
		}
		defer part.Close()
		p, err := part.Plugin(entries[0])
		if err == nil {
			revision, err = p.Revision()
		}
		if err != nil {
			t.Fatal(err)
		}
		return entries[0].Stamp, revision
	}
	// Texts of one length that end in their own CRC-32 all have the same one.
	forged := func(text string) string {
		return string(binary.LittleEndian.AppendUint32([]byte(text), crc32.ChecksumIEEE([]byte(text))))
	}
	stamp, reviewed := look("m-111/", forged("lock"))
	alike, swapped := look("m-111/", forged("open"))
	if _, again := look("m-222/", forged("lock")); stamp != alike || reviewed == swapped || reviewed != again {
		t.Errorf("the stamps are %s and %s, and the revisions %s, %s and again %s", stamp, alike, reviewed, swapped, again)
	}
}

func TestRepositoryThatIsOnePluginLosesAllThatCouldRun(t *testing.T) {
	a, entries := catalogue(t, markettest.Files{
		".claude-plugin/plugin.json": `{"name":"solo","skills":["./own/","../up"],"mcpServers":"./servers.json","hooks":{"hooks":{"Stop":[]}}}`,
		"servers.json":               `{"flat":{"command":"x"}}`,
		".app.json":                  `{"apps":{"calendar":{}}}`,
		"own/s/SKILL.md":             "", "own/s/.mcp.json": "", "own/.codex-plugin/plugin.json": "", "own/s/link": markettest.Link + "/etc/passwd",
		"commands/deploy.md": "", "hooks/run.sh": "", ".gitignore": "",
	}.Zip(""))
	p, err := a.Plugin(entries[0])
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(p.Roots, p.Unused)
	for _, f := range p.Files {
		got += " " + f.Path
	}
	want := "[own] [{mcpServer flat} {hook Stop} {app calendar} {command deploy} {link own/s/link}] commands/deploy.md own/s/SKILL.md servers.json"
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestUnsafeAndOversizedArchivesAreRefused(t *testing.T) {
	for _, name := range []string{"../a", "a/../../b", "/etc/a", `a\..\b`, "a//b", strings.Repeat("a/", maxPath) + "b"} {
		files := markettest.Files{name: "x"}
		_, err := open(t, files.Zip(""))
		if tarred := repack(bytes.NewReader(files.Tar("")), io.Discard); !strings.Contains(fmt.Sprint(err), "unsafe") || !strings.Contains(fmt.Sprint(tarred), "unsafe") {
			t.Errorf("%.20q gives %v in a zip and %v in a tar", name, err, tarred)
		}
	}
	deep := markettest.Files{}
	for i := range 250 {
		deep[fmt.Sprint(i, strings.Repeat("/a", 450))] = ""
	}
	if _, err := open(t, deep.Zip("")); err != errEntries {
		t.Errorf("more folders than the limit give %v", err)
	}
	var bomb bytes.Buffer
	packed := gzip.NewWriter(&bomb)
	tar.NewWriter(packed).WriteHeader(&tar.Header{Name: "zeros", Size: maxUnpacked + 1})
	packed.Close()
	if err := repack(&bomb, io.Discard); err != errUnpacked {
		t.Errorf("a vast file in a tar gives %v", err)
	}
	endless := &download{body: bytes.NewReader([]byte("more")), size: maxDownload}
	if _, err := io.ReadAll(endless); err != errDownload {
		t.Errorf("a download past the limit gives %v", err)
	}
}

func TestDamagedArchivesGiveAProblem(t *testing.T) {
	whole, random := markettest.Marketplace("m", "a").Zip("top/"), rand.New(rand.NewPCG(3, 4))
	for range 500 {
		content := bytes.Clone(whole)
		content[random.IntN(len(content))] = byte(random.Uint32())
		a, err := open(t, content)
		var c Catalogue
		if err == nil {
			c, err = a.Catalogue()
		}
		if err == nil && len(c.Entries) > 0 && c.Entries[0].Problem == "" {
			_, err = a.Plugin(c.Entries[0])
		}
		if err != nil && !errors.As(err, new(*problem.Problem)) {
			t.Fatalf("%v is no sentence for people", err)
		}
	}
}

func TestRelativeURLSourceIsTheMarketplaceRoot(t *testing.T) {
	files := markettest.Files{
		catalogues[0]:         `{"name":"m","plugins":[{"name":"p","source":{"source":"url","url":"./"}}]}`,
		manifests[0]:          `{"name":"p"}`,
		"skills/use/SKILL.md": markettest.Skill("use", "When asked", "Steps"),
	}
	archive, entries := catalogue(t, files.Zip("top/"))
	if entry := entries[0]; entry.Problem != "" || entry.Remote != "" || entry.Folder != "." || entry.Skills != 1 {
		t.Fatalf("entry = %+v, expected the root directory with one skill", entry)
	}
	plugin, err := archive.Plugin(entries[0])
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	for _, file := range plugin.Files {
		paths = append(paths, file.Path)
	}
	if diff := cmp.Diff([]string{catalogues[0], "skills/use/SKILL.md"}, paths); diff != "" {
		t.Errorf("the files to install (-expected +actual):\n%s", diff)
	}
}
