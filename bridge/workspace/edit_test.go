package workspace

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"codexbridge/bridge/sandbox"
)

func paths(entries []FileEntry) (all []string) {
	for _, entry := range entries {
		all = append(all, entry.Path)
	}
	return all
}

func TestUploadsAreWholeOrAbsentAndNeverOverwriteUnasked(t *testing.T) {
	r := opened(t, "a.txt", ".env", "dir/x", "café")
	var told []string
	r.folders.OnEdit(func(workspace, path string) { told = append(told, workspace+":"+path) })
	// This name is taken while its content is on the way.
	late := readerFunc(func([]byte) (int, error) {
		must(t, os.WriteFile(r.Dir()+"/late", []byte("theirs"), 0o644))
		return 0, io.EOF
	})
	for _, c := range []struct {
		in      Arrival
		content io.Reader
		want    string
	}{
		{Arrival{"a.txt", 3, ""}, nil, "exists"},
		{Arrival{"cafe\u0301", 3, ""}, nil, "exists"},
		{Arrival{"late", -1, ""}, late, "exists"},
		{Arrival{"dir", 3, Replace}, nil, "not_a_file"},
		{Arrival{"a.txt/b", 3, Replace}, nil, "not_a_folder"},
		{Arrival{"a.txt", 4, Replace}, nil, "incomplete"},
		{Arrival{"deep/er/a", 2, ""}, nil, "incomplete"},
		{Arrival{"a.txt", -1, Replace}, iotest.TimeoutReader(strings.NewReader("new")), "incomplete"},
		{Arrival{"big", MaxUpload + 1, ""}, nil, "too_large"},
		{Arrival{"a\nb", 3, ""}, nil, "bad_path"},
		{Arrival{"deep/" + strings.Repeat("é", 128), 3, ""}, nil, "bad_path"},
		{Arrival{"a.txt", 3, "merge"}, nil, "bad_existing"},
		{Arrival{"a.txt", 3, KeepBoth}, nil, "a (2).txt"},
		{Arrival{"a.txt", 3, KeepBoth}, nil, "a (3).txt"},
		{Arrival{".env", 3, KeepBoth}, nil, ".env (2)"},
		{Arrival{"./dir//x", -1, Replace}, nil, "dir/x"},
	} {
		if c.content == nil {
			c.content = strings.NewReader("new")
		}
		if entry, err := r.Upload(c.in, c.content); code(err) != c.want && (err != nil || entry.Path != c.want) {
			t.Errorf("%+v gave %q, %v; want %s", c.in, entry.Path, err, c.want)
		}
	}
	if diff := cmp.Diff("/.env=.env /.env (2)=new /a (2).txt=new /a (3).txt=new /a.txt=a.txt /café=café /dir /dir/x=new /late=theirs", tree(r.Dir())); diff != "" {
		t.Error(diff)
	}
	if want := []string{"ws:a (2).txt", "ws:a (3).txt", "ws:.env (2)", "ws:dir/x"}; !slices.Equal(told, want) {
		t.Errorf("the observer was told of %q", told)
	}
	endless := &measured{Reader: readerFunc(func(p []byte) (int, error) { return len(p), nil }), announced: -1}
	if n, err := io.Copy(io.Discard, endless); code(err) != "too_large" || n != MaxUpload {
		t.Errorf("an endless body ended at %d with %v", n, err)
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestStorageLimitCoversAllWorkspacesAndYieldsToDeletion(t *testing.T) {
	r := opened(t, "../second/12345")
	r.folders.storage.limit = 100 // of which that file has 15
	upload := func(name string, size int, announced int64, want string) {
		t.Helper()
		if _, err := r.Upload(Arrival{name, announced, Replace}, iotest.OneByteReader(bytes.NewReader(make([]byte, size)))); code(err) != want {
			t.Errorf("%d bytes as %s gave %v, want %q", size, name, err, want)
		}
	}
	upload("a", 60, 60, "")
	upload("b", 26, 26, "storage_full")
	upload("b", 26, -1, "storage_full")
	upload("b", 25, -1, "")
	upload("a", 60, 60, "")
	upload("a", 61, -1, "storage_full")
	must(t, os.Remove(r.Dir()+"/a"))
	upload("c", 60, 60, "")
}

func TestListingsAndSearches(t *testing.T) {
	r := opened(t, "b10.txt", "B2.txt", "été.md", "f", "zoo/Café notes.md", "zoo/notes/a", ".git/notes", "\xff", ".agents/skills/x")
	must(t, os.Symlink("/etc", r.Dir()+"/link"), syscall.Mkfifo(r.Dir()+"/pipe", 0o600), os.Mkdir(r.Dir()+"/.codex", 0o755), os.WriteFile(r.Dir()+"/"+ownDrafts, nil, 0o600))
	listing, err := r.List(".", 100)
	var got []string
	for _, entry := range listing.Entries {
		got = append(got, fmt.Sprint(entry.Path, " ", entry.Kind, " ", entry.Size))
	}
	want := []string{
		".agents folder 0", ".git folder 0", "zoo folder 0", "B2.txt file 6", "b10.txt file 7", "été.md file 8", "f file 1",
		"link link 0", "pipe special 0", "\xff garbled 1",
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if page, _ := r.List(".", 2); len(page.Entries) != 2 || page.Total != len(want) {
		t.Errorf("a page is %+v", page)
	}
	for query, want := range map[string][]string{
		"notes": {"zoo/notes", "zoo/Café notes.md", "zoo/notes/a"}, " CAFE  zoo/": {"zoo/Café notes.md"}, "passwd": nil,
		"ZOO/notes/A": {"zoo/notes/a"},
	} {
		if found, err := r.Search(t.Context(), query); err != nil || !slices.Equal(paths(found), want) {
			t.Errorf("%q found %q, %v", query, paths(found), err)
		}
	}
}

func TestZipHoldsFilesAndFoldersOnly(t *testing.T) {
	r := opened(t, "dir/é/a.txt", "dir/b.png", `dir/..\c`, "beside")
	must(t, os.Symlink("../beside", r.Dir()+"/dir/link"), syscall.Mkfifo(r.Dir()+"/dir/pipe", 0o600), os.Mkdir(r.Dir()+"/dir/empty", 0o755))
	var archive bytes.Buffer
	must(t, r.Zip("dir", &archive))
	got, err := unzip(archive.Bytes())
	if diff := cmp.Diff(map[string]string{"é/": "", "é/a.txt": "dir/é/a.txt", "b.png": "dir/b.png", ".._c": `dir/..\c`, "empty/": ""}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

// Without root no file can be given away, but which folders are read still shows.
func TestHandoverRereadsOnlyChangedFolders(t *testing.T) {
	t.Parallel()
	r := opened(t, "still/a", "busy/deep/b")
	if r.folders.User = 1000; os.Getuid() != 0 {
		r.folders.User = sandbox.User(os.Getuid())
	}
	r, err := r.folders.Open("ws") // a Root learns its owner when it is opened
	must(t, err)
	defer r.Close()
	prepare := func() map[string]stamp {
		_, err := r.folders.Prepare("ws")
		must(t, err)
		kept, _ := r.folders.handed.Load("ws")
		return kept.(*handover).stamps
	}
	for deadline := time.Now().Add(time.Minute); slices.Contains(slices.Collect(maps.Values(prepare())), stamp{}); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the folders never came to be trusted")
		}
	}
	must(t, os.MkdirAll(r.Dir()+"/busy/deep/new", 0o755), os.WriteFile(r.Dir()+"/busy/deep/new/c", nil, 0o644))
	kept, _ := r.folders.handed.Load("ws")
	delete(kept.(*handover).stamps, "still") // which reading the top again would bring back
	if known := slices.Sorted(maps.Keys(prepare())); !slices.Equal(known, []string{".", "busy", "busy/deep", "busy/deep/new"}) {
		t.Errorf("the known folders are %q", known)
	}
	must(t, r.Write("made/d", strings.NewReader(""), 0))
	must(t, r.Walk(".", func(node Node) error {
		var stat unix.Stat_t
		if unix.Lstat(r.Dir()+"/"+node.Path, &stat); int(stat.Uid) != int(r.folders.User) {
			t.Errorf("%s belongs to %d", node.Path, stat.Uid)
		}
		return nil
	}))
}
