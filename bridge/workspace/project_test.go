package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/store"
)

// computer returns a desktop's workspaces, and its home with these folders in it.
func computer(t *testing.T, folders ...string) (*Folders, string) {
	home := t.TempDir() + "/home"
	for _, name := range append(folders, "share/data/workspaces", "share/data/codex", ".codex/skills", "opt/bin") {
		must(t, os.MkdirAll(filepath.Join(home, name), 0o755))
	}
	db, err := store.Open(t.TempDir() + "/db")
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return &Folders{Dir: home + "/share/data/workspaces", DB: db, Desktop: &Desktop{
		Home: home, Private: []string{home + "/share/data", home + "/.codex"}, Programs: []string{home + "/opt/bin/codex-bridge"},
	}}, home
}

func allowReading(f *Folders, name, folder string) error {
	return f.Allow(name, func(a *WorkspaceAccess) { a.Read = []string{folder} })
}

func TestUnsafeFoldersAreRefused(t *testing.T) {
	f, home := computer(t, "code/app/inner", "a[1]", "a:b")
	must(t, os.Symlink(home+"/share/data/codex", home+"/innocent"))
	must(t, os.WriteFile(home+"/file", nil, 0o644))
	_, err := f.Link("", "~/code/app")
	must(t, err)
	for _, folder := range []string{
		"/", "~", home + "/..", "/tmp", "/etc", "/proc/self", "/dev", "~/share", "~/share/data", "~/share/data/codex", "~/share/data/workspaces",
		"~/.codex/skills", "~/innocent", "~/code", "~/code/app/inner", "~/file", "~/absent", "code",
	} {
		if _, err := f.Link("", folder); code(err) != "bad_folder" {
			t.Errorf("%s as a project: %v", folder, err)
		}
		if err := allowReading(f, "app", folder); code(err) != "bad_folder" {
			t.Errorf("%s to be read: %v", folder, err)
		}
	}
	for _, directory := range []string{"~/a[1]", "~/a:b"} {
		if err := allowReading(f, "app", directory); code(err) != "bad_folder" {
			t.Errorf("allowing reads of %s gave %v", directory, err)
		}
	}
	if _, err := f.Link("", "~/opt"); code(err) != "bad_folder" {
		t.Errorf("a project that holds the bridge: %v", err)
	}
	if err := allowReading(f, Default, "~/code/app/inner"); code(err) != "bad_folder" {
		t.Errorf("a folder that another workspace can replace: %v", err)
	}
	if _, err := f.Link("", "~/opt/../code/app/"); code(err) != "exists" {
		t.Errorf("the same folder, spelled otherwise: %v", err)
	}
	f.User = 60999
	if _, err := f.Grants("app"); code(err) != "bad_folder" {
		t.Errorf("a project that root's commands do not own: %v", err)
	}
}

func TestAccessIsCheckedAgainAtEachUse(t *testing.T) {
	f, home := computer(t, "sdk")
	must(t, f.Allow(Default, func(a *WorkspaceAccess) { a.Network, a.Read = true, []string{" '~/sdk/' ", "", home + "/sdk"} }))
	if got, err := f.Grants(Default); got != (sandbox.Grants{Network: true, Folders: home + "/sdk"}) {
		t.Errorf("the grants are %+v, %v", got, err)
	}
	f.Desktop.Unpaired = true
	if _, err := f.Grants(Default); code(err) != "no_pairing" {
		t.Errorf("the network with pairing off: %v", err)
	}
	f.Desktop.Unpaired = false
	must(t, os.Remove(home+"/sdk"))
	must(t, os.Symlink(home+"/opt", home+"/sdk"))
	if _, err := f.Grants(Default); code(err) != "bad_folder" {
		t.Errorf("a folder swapped for a link: %v", err)
	}
	must(t, os.Remove(f.Dir+"/"+Default))
	_, err := f.Prepare(Default)
	must(t, err)
	if got, err := f.Grants(Default); err != nil || got != (sandbox.Grants{}) {
		t.Errorf("a new folder of the same name has %+v, %v", got, err)
	}
}

func TestProjectsAreNamedAndOutsideTheStorageLimit(t *testing.T) {
	f, home := computer(t, "a/.app!", "b/app!", "c/default")
	for _, want := range [][2]string{{"a/.app!", "app!"}, {"b/app!", "app! (2)"}, {"c/default", "default (2)"}, {"a/.app!", "app!"}} {
		if name, err := f.Adopt(home + "/" + want[0]); name != want[1] {
			t.Errorf("%s is named %q, %v", want[0], name, err)
		}
	}
	f.storage.limit = 10
	write := func(name, content string) error {
		root, err := f.Open(name)
		must(t, err)
		defer root.Close()
		return root.Write("file", strings.NewReader(content), 0)
	}
	must(t, write("app!", "more than the limit"))
	must(t, write(Default, "fits"))
	if err := write(Default, "more than the limit"); code(err) != "storage_full" {
		t.Errorf("past the limit in an ordinary workspace: %v", err)
	}
	must(t, os.RemoveAll(home+"/a"))
	must(t, f.Delete("app!"))
}

func TestTheAddonHasNoProjectsWhateverIsStored(t *testing.T) {
	f, _ := computer(t, "app")
	_, err := f.Link("", "~/app")
	must(t, err)
	must(t, f.Allow(Default, func(a *WorkspaceAccess) { a.Network = true }))
	f.Desktop = nil
	if list, _ := f.List(); len(list) != 1 {
		t.Errorf("it lists %v", list)
	}
	if _, err := f.Open("app"); code(err) != "workspace_not_folder" {
		t.Errorf("opening the project: %v", err)
	}
	if got, err := f.Grants(Default); err != nil || got != (sandbox.Grants{}) {
		t.Errorf("it grants %+v, %v", got, err)
	}
	if _, err := f.Adopt(t.TempDir()); code(err) != "desktop_only" {
		t.Errorf("adding a project: %v", err)
	}
}
