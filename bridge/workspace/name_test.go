package workspace

import (
	"os"
	"strings"
	"testing"
)

func TestEveryDirectoryIsAWorkspaceOrListedWithACause(t *testing.T) {
	root := opened(t, "a")
	folders := root.folders
	must(t, root.Trash("a"), os.Symlink("ws", folders.Dir+"/symlink"))
	usableNames := []string{"Q2 [old]", "Küche 🏠", "👨‍👩‍👧", "50%: a*b?", strings.Repeat("a", 200)}
	expectedCauses := map[string]string{".hidden": "dot", "padded ": "space", "a\nb": "line break", "caf\xe9": "UTF-8"}
	for _, name := range usableNames {
		must(t, os.Mkdir(folders.Dir+"/"+name, 0o755))
		if found, err := folders.Existing(name); found != name {
			t.Errorf("Existing(%q) = %q, %v", name, found, err)
		}
	}
	for name := range expectedCauses {
		must(t, os.Mkdir(folders.Dir+"/"+name, 0o755))
	}
	expectedCauses["symlink"] = "symbolic link"
	unusable, err := folders.ListUnusableDirectories()
	must(t, err)
	causes := map[string]string{}
	for _, directory := range unusable {
		causes[directory.Name] = directory.Cause
	}
	for name, expected := range expectedCauses {
		if !strings.Contains(causes[strings.ToValidUTF8(name, "\uFFFD")], expected) || len(causes) != len(expectedCauses) {
			t.Errorf("expected %q to be listed with %q, got %q", name, expected, causes)
		}
	}
}

func TestRenameToDirectoryPathKeepsTheBaseName(t *testing.T) {
	root := opened(t, "a.txt", "b.txt", "old/c.txt", "notes/d.txt")
	for _, move := range [][3]string{
		{"a.txt", "archive/", "archive/a.txt"}, {"b.txt", "archive/", "archive/b.txt"}, {"old/c.txt", ".", "c.txt"}, {"notes", "archive/", "archive/notes"},
	} {
		if movedPath, err := root.Rename(move[0], move[1]); movedPath != move[2] || err != nil {
			t.Errorf("Rename(%q, %q) = %q, %v; expected %q", move[0], move[1], movedPath, err, move[2])
		}
	}
}
