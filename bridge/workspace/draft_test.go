package workspace

import (
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// A command sees the workspace and nothing around it, so it can race only what gets a name there.
func TestNoDraftIsEverInACommandsReach(t *testing.T) {
	r := opened(t, "a", ".agents/b")
	watch, err := unix.InotifyInit1(unix.IN_NONBLOCK)
	must(t, err)
	defer unix.Close(watch)
	for _, dir := range []string{r.Dir(), r.Dir() + "/.agents"} {
		_, err := unix.InotifyAddWatch(watch, dir, unix.IN_CREATE|unix.IN_MOVED_FROM)
		must(t, err)
	}
	top, err := r.Strict(".", false)
	must(t, err)
	defer top.Close()
	_, saved := r.SaveText("a", FileEdit{Text: "saved", Version: versionOf([]byte("a"))})
	_, uploaded := r.Upload(Arrival{"a", -1, KeepBoth}, strings.NewReader("uploaded"))
	must(t, saved, uploaded, r.Save(".agents/b", []byte("taught")), top.Write("c", []byte("restored"), 0o644, true), top.Symlink("d", "a"))
	if n, _ := unix.Read(watch, make([]byte, 4096)); n > 0 {
		t.Error("something was made or renamed inside the workspace")
	}
	if got := tree(r.folders.Dir); got != "/default /ws /ws/.agents /ws/.agents/b=taught /ws/a=saved /ws/a (2)=uploaded /ws/c=restored /ws/d" {
		t.Errorf("there is now: %s", got)
	}
}

func TestWritesReachAnotherFileSystem(t *testing.T) {
	r := opened(t, "a")
	elsewhere, err := os.MkdirTemp("/dev/shm", "drafts-")
	must(t, err)
	defer os.RemoveAll(elsewhere)
	if os.Link(r.Dir()+"/a", elsewhere+"/a") == nil {
		t.Fatal("this test needs /dev/shm and the temporary folder on two file systems")
	}
	r.folders.Dir = elsewhere // as it is for a project on another disk
	top, err := r.Strict(".", false)
	must(t, err)
	defer top.Close()
	_, uploaded := r.Upload(Arrival{"a", -1, KeepBoth}, io.MultiReader(strings.NewReader("up"), strings.NewReader("loaded")))
	must(t, uploaded, r.Save("a", []byte("saved")), r.Write("new/run", strings.NewReader("x"), 0o700), top.Symlink("link", "a"))
	info, err := os.Stat(r.Dir() + "/new/run")
	target, unread := os.Readlink(r.Dir() + "/link")
	must(t, err, unread)
	if got := tree(r.Dir()) + " " + tree(elsewhere); got != "/a=saved /a (2)=uploaded /link /new /new/run=x /default" || info.Mode() != 0o700 || target != "a" {
		t.Errorf("there is now %s, with the mode %v and a link to %q", got, info.Mode(), target)
	}
}

func TestSweepRemovesOnlyAbandonedDrafts(t *testing.T) {
	r := opened(t, draftPrefix+"old", "../"+draftPrefix+"old", "../"+ownDrafts)
	r.folders.Sweep()
	if got := tree(r.folders.Dir); got != "/"+ownDrafts+"=../"+ownDrafts+" /ws" {
		t.Errorf("there is now: %s", got)
	}
}
