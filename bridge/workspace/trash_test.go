package workspace

import (
	"errors"
	"os"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"codexbridge/bridge/store"
)

func assertTree(t *testing.T, directory, expected string) {
	t.Helper()
	if actual := tree(directory); actual != expected {
		t.Fatalf("the tree is %q, expected %q", actual, expected)
	}
}

func listTrash(t *testing.T, folders *Folders) []TrashEntry {
	t.Helper()
	entries, err := folders.ListTrash()
	must(t, err)
	return entries
}

func restoreNewest(t *testing.T, folders *Folders) RestoredLocation {
	t.Helper()
	location, err := folders.RestoreFromTrash(listTrash(t, folders)[0].ID)
	must(t, err)
	return location
}

func createSparseFile(t *testing.T, path string, byteCount int64) {
	t.Helper()
	must(t, os.WriteFile(path, nil, 0o644), os.Truncate(path, byteCount))
}

func TestRestoreNeverOverwritesOrFollowsASymlink(t *testing.T) {
	root := opened(t, "a.txt", "v1.2/b", "gone/c", "swapped/d", ".agents/e")
	must(t, root.Trash("a.txt"), root.Trash("v1.2"), root.Trash("gone/c"), root.Trash("swapped/d"))
	assertTree(t, root.Dir(), "/.agents /.agents/e=.agents/e /gone /swapped")
	must(t, root.Save("a.txt", []byte("new")), root.MkdirAll("v1.2"), root.Delete("gone"), root.Delete("swapped"), os.Symlink(".agents", root.Dir()+"/swapped"))
	_, err := root.folders.Rename("ws", "renamed")
	must(t, err)
	for _, expected := range []string{"restored/d", "gone/c", "v1.2 (2)", "a (2).txt"} {
		if location := restoreNewest(t, root.folders); location != (RestoredLocation{"renamed", expected}) {
			t.Errorf("restored to %+v, expected %s", location, expected)
		}
	}
	assertTree(t, root.folders.Dir+"/renamed",
		"/.agents /.agents/e=.agents/e /a (2).txt=a.txt /a.txt=new /gone /gone/c=gone/c /restored /restored/d=swapped/d /swapped /v1.2 /v1.2 (2) /v1.2 (2)/b=v1.2/b")
	assertTree(t, root.folders.getTrashPath(""), "")
}

func TestTrashIsBoundedInSizeAndAge(t *testing.T) {
	root := opened(t)
	folders := root.folders
	createSparseFile(t, root.Dir()+"/huge", maxTrashBytes+1)
	if fileErr, workspaceErr := root.Trash("huge"), folders.Trash("ws"); code(fileErr) != "trash_full" || code(workspaceErr) != "trash_full" {
		t.Fatalf("trashing more than the limit gave %v and %v", fileErr, workspaceErr)
	}
	must(t, root.Delete("huge"))
	createSparseFile(t, root.Dir()+"/first", maxTrashBytes-1)
	createSparseFile(t, root.Dir()+"/second", 2)
	must(t, root.Trash("first"))
	if err := root.Trash("second"); code(err) != "trash_full" {
		t.Fatalf("evicting an entry younger than minTrashAge gave %v", err)
	}
	first := listTrash(t, folders)[0]
	first.DeletedAt = first.DeletedAt.Add(-minTrashAge)
	must(t, folders.DB.Update(func(tx store.Tx) error { return trashEntries.Put(tx, first.ID, first) }))
	must(t, root.Trash("second"), os.WriteFile(folders.getTrashPath("orphan"), nil, 0o644))
	must(t, folders.expireTrash(time.Now().Add(maxTrashAge-time.Hour)))
	entries := listTrash(t, folders)
	if len(entries) != 1 || entries[0].Path != "second" {
		t.Fatalf("the trash holds %+v", entries)
	}
	assertTree(t, folders.getTrashPath(""), "/"+entries[0].ID+"=\x00\x00 /orphan=")
	must(t, folders.expireTrash(time.Now().Add(maxTrashAge+time.Hour)))
	assertTree(t, folders.Dir, "/.trash /ws")
}

func TestTrashWorksAcrossFileSystems(t *testing.T) {
	root := opened(t, "tree/inner/run", "file")
	otherFileSystem, err := os.MkdirTemp("/dev/shm", "trash-")
	must(t, err)
	defer os.RemoveAll(otherFileSystem)
	if os.Link(root.Dir()+"/file", otherFileSystem+"/file") == nil {
		t.Fatal("this test needs /dev/shm and the temporary directory on two file systems")
	}
	folders := root.folders
	folders.Dir = otherFileSystem
	folders.Desktop = &Desktop{Attached: true}
	modified := time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)
	script := root.Dir() + "/tree/inner/run"
	must(t, folders.extend("ws", Extension{Path: root.Dir()}), os.Symlink(root.Dir(), folders.Dir+"/ws"))
	must(t, os.Chmod(script, 0o750), os.Chtimes(script, modified, modified), os.Symlink("/etc", root.Dir()+"/tree/link"), unix.Mkfifo(root.Dir()+"/tree/pipe", 0o600))
	must(t, root.Trash("tree"), root.Trash("file"))
	assertTree(t, root.Dir(), "")
	must(t, root.Save("file", []byte("new")))
	restoreNewest(t, folders)
	restoreNewest(t, folders)
	assertTree(t, root.Dir(), "/file=new /file (2)=file /tree /tree/inner /tree/inner/run=tree/inner/run /tree/link")
	assertTree(t, folders.Dir, "/.trash /ws")
	if info, err := os.Stat(script); err != nil || info.Mode() != 0o750 || !info.ModTime().Equal(modified) {
		t.Errorf("the restored file is %+v, %v", info, err)
	}
}

func TestCopiedSourceIsKeptIfItChanged(t *testing.T) {
	root := opened(t, "tree/a")
	top, err := root.folder(".")
	must(t, err)
	defer top.Close()
	copied, err := copyTree(top, "tree", top, "copy", 100)
	must(t, err, os.WriteFile(root.Dir()+"/tree/a", []byte("written later"), 0o644))
	if err := copied.removeSource(top); code(err) != "changed" {
		t.Errorf("removeSource gave %v", err)
	}
	assertTree(t, root.Dir(), "/copy /copy/a=tree/a /tree /tree/a=written later")
}

func TestTrashedWorkspaceSurvivesACrashAtEachStep(t *testing.T) {
	root := opened(t, "a", "b")
	folders := root.folders
	errCrash := errors.New("crash")
	var failure error
	stateKeys := []string{"ws"}
	folders.Depend(Dependent{Moved: func(from, to string) error {
		if index := slices.Index(stateKeys, from); failure == nil && index >= 0 {
			stateKeys[index] = to
		}
		return failure
	}})
	crashDuring := func(operation func() error) {
		t.Helper()
		failure = errCrash
		if err := operation(); !errors.Is(err, errCrash) {
			t.Fatalf("the operation gave %v", err)
		}
		failure = nil
		must(t, folders.expireTrash(time.Now()))
	}
	must(t, folders.SetEncoding("ws", "koi8-r"), root.Trash("b"))
	crashDuring(func() error { return folders.Trash("ws") })
	entries := listTrash(t, folders)
	if _, err := folders.RestoreFromTrash(entries[1].ID); code(err) != "workspace_trashed" || entries[1].Workspace != "ws" {
		t.Fatalf("restoring %+v gave %v", entries[1], err)
	}
	_, err := folders.Create("ws")
	must(t, err)
	crashDuring(func() error {
		_, err := folders.RestoreFromTrash(entries[0].ID)
		return err
	})
	restoreNewest(t, folders)
	assertTree(t, folders.Dir, "/.trash /ws /ws (2) /ws (2)/a=a /ws (2)/b=b")
	if label, err := folders.GetEncoding("ws (2)"); label != "KOI8-R" || stateKeys[0] != "ws (2)" {
		t.Errorf("the encoding is %q, %v, and the dependent's key is %q", label, err, stateKeys[0])
	}
	must(t, folders.Trash("ws (2)"))
	crashDuring(folders.EmptyTrash)
	assertTree(t, folders.Dir, "/.trash /ws")
	if stored, err := folders.loadTrashEntries(); len(stored) != 0 || stateKeys[0] != "" {
		t.Errorf("%+v, %v remain, and the dependent's key is %q", stored, err, stateKeys[0])
	}
}

func TestDefaultWorkspaceIsRestoredOverItsEmptyReplacement(t *testing.T) {
	folders := opened(t, "../default/a").folders
	must(t, folders.Trash(Default))
	_, err := folders.Ensure(Default)
	must(t, err)
	restoreNewest(t, folders)
	assertTree(t, folders.Dir, "/.trash /default /default/a=../default/a /ws")
}

func TestRemovedProjectIsRestoredWithItsAccess(t *testing.T) {
	folders, _ := computer(t, "app")
	_, err := folders.Link("", "~/app")
	must(t, err, folders.Allow("app", func(access *WorkspaceAccess) { access.Git = true }), folders.Trash("app"))
	_, err = folders.Link("again", "~/app")
	must(t, err)
	if _, err := folders.RestoreFromTrash(listTrash(t, folders)[0].ID); code(err) != "exists" {
		t.Fatalf("restoring a second project for one directory gave %v", err)
	}
	must(t, folders.Delete("again"))
	restoreNewest(t, folders)
	if extension, err := folders.Extension("app"); extension.Path == "" || !extension.Access.Git {
		t.Errorf("the restored project is %+v, %v", extension, err)
	}
}
