package workspace

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNamesAsPeopleTypeThem(t *testing.T) {
	f := &Folders{Dir: t.TempDir()}
	if err := errors.Join(os.Symlink("/etc", f.Dir+"/link"), os.WriteFile(f.Dir+"/file", nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]string{
		{"", "default"}, {" Garden \n", "Garden"}, {"café", "café"}, {"cafe\u0301", "café"}, {"家 #1 (old)", "家 #1 (old)"},
		{"..", ""}, {".hidden", ""}, {"a/b", ""}, {"Q2 [old]", "Q2 [old]"}, {"Küche 🏠", "Küche 🏠"}, {"a\nb", ""}, {"\xff", ""}, {strings.Repeat("a", 65), ""}, {"link", ""}, {"file", ""},
	} {
		if name, err := f.Ensure(c[0]); (err != nil) != (c[1] == "") || err == nil && name != c[1] {
			t.Errorf("Ensure(%q) = %q, %v; want %q", c[0], name, err, c[1])
		}
	}
	if list, _ := f.List(); len(list) != 6 {
		t.Errorf("the workspaces are %v", list)
	}
}

// The file system is the judge: each path that the guard admits is written, and must land where it may.
func TestWritablePathsLandInTheWorkspace(t *testing.T) {
	top, _ := filepath.EvalSymlinks(t.TempDir())
	dir := top + "/ws"
	err := errors.Join(
		os.MkdirAll(dir+"/src", 0o755), os.Mkdir(dir+"/.codex", 0o755), os.Mkdir(top+"/ws2", 0o755),
		os.Symlink("src", dir+"/in"), os.Symlink("../ws2", dir+"/out"), os.Symlink(".codex", dir+"/sly"),
		os.Symlink(top+"/nothing", dir+"/dangling"), os.Symlink("loop", dir+"/loop"), os.Symlink("..", dir+"/src/up"))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"a.txt", "new/deep/a.txt", dir + "/in/a.txt", ".git/config", "src/.codex/a"} {
		if !Writable(dir, path) {
			t.Errorf("%s is refused", path)
		}
	}
	parts := strings.Fields("src in out sly dangling loop up .. . .codex .agents ws ws2 new")
	random, admitted := rand.New(rand.NewPCG(3, 4)), 0
	for range 3000 {
		path := dir
		for range 1 + random.IntN(4) {
			path += "/" + parts[random.IntN(len(parts))]
		}
		if path += []string{"", "/file"}[random.IntN(2)]; !Writable(dir, path) || os.WriteFile(path, nil, 0o600) != nil {
			continue
		}
		admitted++
		landed, _ := filepath.EvalSymlinks(path)
		if !strings.HasPrefix(landed, dir+"/") || strings.HasPrefix(landed, dir+"/.codex") || strings.HasPrefix(landed, dir+"/.agents") {
			t.Fatalf("%s landed at %s", path, landed)
		}
		os.Remove(landed)
	}
	if admitted < 100 {
		t.Errorf("only %d paths were tried", admitted)
	}
}
