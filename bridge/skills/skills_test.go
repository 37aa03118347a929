package skills

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/skills/market/markettest"
	"codexbridge/bridge/store"
	"codexbridge/bridge/workspace"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newService(t *testing.T) *Service {
	dir := t.TempDir()
	db, err := store.Open(filepath.Join(dir, "bridge.db"))
	check(t, err)
	t.Cleanup(func() { db.Close() })
	s := &Service{DB: db, Workspaces: &workspace.Folders{Dir: t.TempDir(), DB: db}, Changes: new(feed.Changes), CodexHome: t.TempDir(), Copies: dir + "/copies"}
	s.Follow()
	return s
}

func TestNamesAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		" Weekly  Report ": "weekly-report", "$lights": "lights", "Küche/Straße": "kuche-strasse", "Ku\u0308che": "kuche", "a_b.2": "a_b-2",
		"../..": "", "温度": "", "свет 2": "", strings.Repeat("a", 65): "",
	} {
		if got := slug(typed); got != want {
			t.Errorf("%q gives %q, want %q", typed, got, want)
		}
	}
}

func TestAnyDescriptionComesBackAsItWasTyped(t *testing.T) {
	pieces := []string{"---", ": ", "#", "'", `"`, "[", "{", "- ", "&a", "*a", "!", "|", ">", "null", "1", "é", " ", "\n", "word"}
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		var typed string
		for range 1 + random.IntN(40) {
			typed += pieces[random.IntN(len(pieces))]
		}
		parseHeader(document("---\n"+typed+"\n---\n"), "any") // must not panic
		want := header{"name", prose.OneLine(typed)}
		content, err := want.before("---\nSteps")
		check(t, err)
		if got, err := parseHeader(content, "folder"); got != want || (err != nil) != (want.Description == "") {
			t.Fatalf("%q is written as %q, and read as %+v, %v", typed, content, got, err)
		}
	}
}

func TestSkillSavedByNotepadIsMendedBySaving(t *testing.T) {
	s, text := newService(t), markettest.Skill("a", "Küche", "Steps")
	wide := "\xff\xfe"
	for _, r := range text {
		wide += string([]byte{byte(r), 0})
	}
	file := filepath.Join(s.Workspaces.Dir, "default/.agents/skills/a/SKILL.md")
	check(t, s.Workspaces.SetEncoding("default", "windows-1252"))
	for _, saved := range []string{wide, bom + text, strings.ReplaceAll(text, "ü", "\xfc")} {
		check(t, markettest.Files{"SKILL.md": saved}.Write(filepath.Dir(file)))
		broken, err := s.Get("default", "a")
		check(t, err)
		mended, err := s.Save("default", "a", Edit{Text: broken.Text, Version: broken.Version})
		check(t, err)
		if content, _ := os.ReadFile(file); broken.Problem == "" || mended.Problem != "" || string(content) != text {
			t.Errorf("%q went from %+v to %+v, and is %q", saved, broken, mended, content)
		}
	}
}

func TestEachSaveOfTheFileEditorIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newService(t)
		go s.Run(t.Context())
		root, err := s.Workspaces.Open("default")
		check(t, err)
		defer root.Close()
		for _, text := range []string{"one", "two", "one", "three"} {
			_, err := root.Upload(workspace.Arrival{Path: instructionsFile, Size: -1, Existing: workspace.Replace}, bytes.NewReader([]byte(text)))
			check(t, err)
			synctest.Wait()
		}
		in, err := s.Instructions("default")
		check(t, err)
		var kept []string
		for _, v := range in.Earlier {
			earlier, err := s.Earlier("default", v.Version)
			check(t, err)
			kept = append(kept, earlier.Text)
		}
		if fmt.Sprint(kept) != "[one two]" {
			t.Errorf("the earlier versions are %q", kept)
		}
	})
}

func TestCatalogueIsPagedWithNamesFirst(t *testing.T) {
	s, names := newService(t), []string{"Twin", "twin"}
	for i := range 120 {
		names = append(names, fmt.Sprint("p", i))
	}
	check(t, markettest.Marketplace("shop", append(names, "garden")...).Write(filepath.Join(s.Workspaces.Dir, "default")))
	m, err := s.AddMarketplace(t.Context(), MarketplaceSource{Workspace: "default"})
	if check(t, err); m.Plugins != 122 || m.Skipped != 1 {
		t.Errorf("the marketplace is %+v", m)
	}
	for q, want := range map[PluginQuery]string{
		{}:                               "122 50 twin",
		{Offset: 100}:                    "122 22 p99",
		{Query: "GÄRDEN"}:                "122 50 garden",
		{Query: "garden", Offset: 50}:    "122 50 p48",
		{Query: " home\tp11 "}:           "11 11 p11",
		{Query: "skills"}:                "0 0 ",
		{Marketplace: "Shop", Query: ""}: "122 50 twin",
	} {
		page, err := s.Search(q)
		check(t, err)
		if got := fmt.Sprint(page.Total, len(page.Plugins), " "+append(page.Plugins, PluginListing{})[0].Name); got != want {
			t.Errorf("%+v gives %q, want %q", q, got, want)
		}
	}
}
