package workspace

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func openStore(t *testing.T) *store.DB {
	t.Helper()
	db, err := store.Open(t.TempDir() + "/db")
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

// opened returns the workspace ws, with the given files, in a set of its own.
func opened(t *testing.T, files ...string) *Root {
	t.Helper()
	f := &Folders{Dir: t.TempDir(), DB: openStore(t)}
	must(t, os.Mkdir(f.Dir+"/ws", 0o755))
	root, err := f.Open("ws")
	must(t, err)
	t.Cleanup(func() { root.Close() })
	for _, name := range files {
		path := filepath.Join(root.Dir(), name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(name), 0o644))
	}
	return root
}

func code(err error) string {
	if p, ok := errors.AsType[*problem.Problem](err); ok {
		return p.Code
	} else if err != nil {
		return "fault: " + err.Error()
	}
	return ""
}

// tree lists all below dir, with each file's content.
func tree(dir string) string {
	var all strings.Builder
	filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if all.WriteString(strings.TrimPrefix(path, dir)); entry.Type().IsRegular() {
			content, _ := os.ReadFile(path)
			fmt.Fprintf(&all, "=%s", content)
		}
		all.WriteString(" ")
		return nil
	})
	return strings.TrimSpace(all.String())
}

const secret = "SECRET"

// outside makes a folder beside the workspace, and returns it with a check that it is untouched.
func outside(t *testing.T, r *Root) (dir string, untouched func()) {
	dir = filepath.Join(r.folders.Dir, Default)
	must(t, os.Mkdir(dir, 0o755), os.WriteFile(dir+"/file", []byte(secret), 0o644), os.WriteFile(dir+"/"+secret, nil, 0o644))
	before := tree(dir)
	return dir, func() {
		t.Helper()
		if entries, _ := os.ReadDir(r.folders.Dir); tree(dir) != before || len(entries) != 2 {
			t.Fatalf("outside the workspace there is now: %s", tree(r.folders.Dir))
		}
	}
}

// readings are the operations that show something of a path, and writings those that change it.
var (
	readings = []func(r *Root, name string) (any, error){
		func(r *Root, name string) (any, error) { return r.List(name, 100) },
		func(r *Root, name string) (any, error) { return r.ReadText(name, "") },
		func(r *Root, name string) (any, error) {
			file, _, err := r.Picture(name)
			file.Close()
			return nil, err
		},
		func(r *Root, name string) (any, error) {
			var archive bytes.Buffer
			if err := r.Zip(name, &archive); err != nil {
				return nil, err
			}
			return unzip(archive.Bytes())
		},
	}
	writings = []func(r *Root, name string) (any, error){
		func(r *Root, name string) (any, error) {
			return r.Upload(Arrival{name, 1, Replace}, strings.NewReader("x"))
		},
		func(r *Root, name string) (any, error) {
			return r.SaveText(name, FileEdit{Text: "x", Version: versionOf([]byte(secret))})
		},
		func(r *Root, name string) (any, error) { return r.MakeFolder(name + "/made") },
		func(r *Root, name string) (any, error) { return r.Rename(name, "taken") },
		func(r *Root, name string) (any, error) { return r.Rename("loose", name+"/put") },
		func(r *Root, name string) (any, error) { return nil, r.Delete(name) },
	}
)

func unzip(content []byte) (members map[string]string, err error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, err
	}
	members = map[string]string{}
	for _, member := range archive.File {
		file, err := member.Open()
		if err != nil {
			return nil, err
		}
		text, _ := io.ReadAll(file)
		members[member.Name] = string(text)
	}
	return members, nil
}

// A FIFO that were opened the usual way would hang this test.
func TestNoPathLeavesTheWorkspace(t *testing.T) {
	t.Parallel()
	r := opened(t)
	other, untouched := outside(t, r)
	dir := r.Dir()
	parts := strings.Fields("dir in out abs leak loop dangling fifo null up .. . file default ws")
	operations := append(readings[:len(readings):len(readings)], writings...)
	random, outcomes := rand.New(rand.NewPCG(5, 6)), map[string]int{}
	for dirty := true; outcomes[""] < 300; {
		if dirty {
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				must(t, os.RemoveAll(dir+"/"+entry.Name()))
			}
			must(t, os.Mkdir(dir+"/dir", 0o755), os.WriteFile(dir+"/dir/file", nil, 0o644), os.WriteFile(dir+"/loose", nil, 0o644), syscall.Mkfifo(dir+"/fifo", 0o644))
			for link, target := range map[string]string{
				"in": "dir", "out": "../default", "abs": other, "leak": "../default/file", "loop": "loop",
				"dangling": "../new", "null": os.DevNull, "dir/up": "..", "dir/out": "../../default", "dir/fifo": "../fifo",
			} {
				must(t, os.Symlink(target, dir+"/"+link))
			}
		}
		typed := parts[random.IntN(len(parts))]
		for range random.IntN(3) {
			typed += "/" + parts[random.IntN(len(parts))]
		}
		which := random.IntN(len(operations))
		var shown any
		name, err := Clean(typed)
		if err == nil {
			shown, err = operations[which](r, name)
		}
		if outcomes[code(err)]++; strings.Contains(fmt.Sprint(shown), secret) || strings.HasPrefix(code(err), "fault") {
			t.Fatalf("operation %d on %s gave %v, %v", which, typed, shown, err)
		}
		untouched()
		dirty = err == nil && which >= len(readings)
	}
	if outcomes["outside_workspace"] < 100 || outcomes["not_a_file"] < 10 || outcomes["bad_path"] < 10 {
		t.Errorf("too little was tried: %v", outcomes)
	}
}

func TestSwapsMidOperationLeadNowhere(t *testing.T) {
	t.Parallel()
	r := opened(t, "dir/file", "file")
	other, untouched := outside(t, r)
	dir := r.Dir()
	must(t, os.Symlink(other, dir+"/link"), syscall.Mkfifo(dir+"/fifo", 0o644), os.Symlink(other+"/file", dir+"/leak"))
	var swapper sync.WaitGroup
	done := make(chan struct{})
	swapper.Go(func() {
		for i := 0; ; i++ {
			pair := [][2]string{{"dir", "link"}, {"file", "fifo"}, {"file", "leak"}, {"dir", "fifo"}}[i/2%4]
			unix.Renameat2(unix.AT_FDCWD, dir+"/"+pair[0], unix.AT_FDCWD, dir+"/"+pair[1], unix.RENAME_EXCHANGE)
			select {
			case <-done:
				return
			default:
			}
		}
	})
	defer swapper.Wait()
	defer close(done)
	for round, caught := 0, 0; round < 100 || caught < 20; round++ {
		for _, name := range []string{"dir", "file", "dir/file", "."} {
			for _, read := range readings[:len(readings)-min(round%10, 1)] { // a zip is slow
				shown, err := read(r, name)
				if strings.Contains(fmt.Sprint(shown), secret) {
					t.Fatalf("%s showed %v", name, shown)
				} else if code(err) == "outside_workspace" {
					caught++
				}
			}
		}
		writings[round%len(writings)](r, "dir/file")
		untouched()
	}
}

func TestDevicesAreNeverOpened(t *testing.T) {
	r, err := (&Folders{Dir: "/"}).Open("dev")
	must(t, err)
	defer r.Close()
	if _, err := r.ReadText("zero", ""); code(err) != "not_a_file" {
		t.Errorf("reading a device gave %v", err)
	}
}

func TestOnlyLiveDraftsAreHidden(t *testing.T) {
	r := opened(t, ownDrafts+"x", "sub/"+ownDrafts+"x", "sub/"+draftPrefix+"x")
	var seen []string
	must(t, r.Walk(".", func(node Node) error {
		seen = append(seen, node.Path)
		return nil
	}))
	if got := strings.Join(seen, " "); got != "sub sub/"+draftPrefix+"x" {
		t.Errorf("the walk met %q", got)
	}
}
