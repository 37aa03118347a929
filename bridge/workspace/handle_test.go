package workspace

import (
	"io"
	"strings"
	"testing"
)

// callbackReader calls its function at each Read, and is always at EOF.
type callbackReader func()

func (callback callbackReader) Read([]byte) (int, error) {
	callback()
	return 0, io.EOF
}

func uploadWithInterruption(root *Root, interrupt func()) error {
	body := io.MultiReader(strings.NewReader("first "), callbackReader(interrupt), strings.NewReader("second"))
	_, err := root.Upload(Arrival{Path: "a", Size: -1}, body)
	return err
}

func TestUploadSurvivesWorkspaceRename(t *testing.T) {
	folders := opened(t).folders
	var editedWorkspace string
	folders.OnEdit(func(name, _ string) { editedWorkspace = name })
	root, err := folders.OpenForBatch("ws", "batch")
	must(t, err)
	defer root.Close()
	must(t, uploadWithInterruption(root, func() {
		_, err := folders.Rename("ws", "renamed")
		must(t, err)
	}))
	if editedWorkspace != "renamed" {
		t.Errorf("the upload was reported for workspace %q", editedWorkspace)
	}
	_, err = folders.Create("ws")
	must(t, err)
	next, err := folders.OpenForBatch("ws", "batch")
	must(t, err)
	defer next.Close()
	must(t, next.Save("b", []byte("next")))
	assertTree(t, folders.Dir+"/renamed", "/a=first second /b=next")
}

func TestUploadIntoTrashedWorkspaceFails(t *testing.T) {
	root := opened(t)
	err := uploadWithInterruption(root, func() { must(t, root.folders.Trash("ws")) })
	if code(err) != "no_workspace" {
		t.Errorf("the upload gave %v", err)
	}
}
