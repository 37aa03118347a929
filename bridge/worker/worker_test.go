package worker_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/worker"
	"codexbridge/bridge/worker/workertest"
)

const inside = "/tmp/package"

func TestMain(m *testing.M) {
	sandbox.Dispatch()
	os.Exit(m.Run())
}

func catalogue(t *testing.T) *worker.Catalogue {
	box := &sandbox.Sandbox{ShimDir: rig.TempDir(t)}
	if os.Geteuid() == 0 {
		box.User = 60999
	}
	rig.Check(t, box.Install(rig.PinnedCodex(t)))
	return &worker.Catalogue{Dir: rig.TempDir(t), Sandbox: box, Prove: func(context.Context, sandbox.Cell) error { return nil }}
}

func seal(t *testing.T, c *worker.Catalogue, name, script string) {
	rig.Check(t, workertest.Seal(c.Dir, name, "sh "+inside+"/run.sh", map[string]string{"run.sh": script, "data": "0123"}))
}

func TestEachRevisionRunsItsOwnFilesAndSeesNoOthers(t *testing.T) {
	c := catalogue(t)
	for _, revision := range []string{"2", "10"} {
		seal(t, c, "echo@"+revision, `read word; echo "$word `+revision+`" $(ls /proc `+c.Dir+` 2>/dev/null); echo x >`+inside+`/data || ulimit -d`)
	}
	packages, err := c.Packages()
	if err != nil || len(packages) != 1 || len(packages[0].Revisions) != 2 || packages[0].Revisions[0].ID != "10" {
		t.Fatalf("%+v, %v", packages, err)
	}
	for _, revision := range packages[0].Revisions {
		stream, err := c.Start(t.Context(), "echo", revision.ID, revision.Digest)
		rig.Check(t, err)
		io.WriteString(stream, "hello\n")
		said, _ := io.ReadAll(stream)
		if stream.Close(); string(said) != "hello "+revision.ID+" /proc:\n524288\n" {
			t.Errorf("revision %s said %q", revision.ID, said)
		}
	}
}

func TestNothingStartsUnlessItsFilesAndItsSandboxHold(t *testing.T) {
	c := catalogue(t)
	dir := filepath.Join(c.Dir, "echo@1")
	write := func(name, content string) {
		rig.Check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	for _, test := range []struct {
		code, names string
		spoil       func()
	}{
		{"worker_damaged", "data has been changed", func() { write("data", "0124") }},
		{"worker_damaged", "manifest.txt", func() { write("manifest.txt", "# command: id\n") }},
		{"worker_damaged", "sitecustomize.py", func() { write("sitecustomize.py", "") }},
		{"worker_damaged", "missing", func() { os.Remove(dir + "/data") }},
		{"worker_damaged", "data does not belong", func() { os.Rename(dir+"/data", c.Dir+"/data"); os.Symlink("../data", dir+"/data") }},
		{"worker_damaged", "SHA256SUMS", func() { os.Remove(dir + "/SHA256SUMS") }},
		{"worker_changed", "Review", func() { seal(t, c, "echo@1", "echo other") }},
		{"worker_missing", "Revision 1", func() { os.RemoveAll(dir) }},
		{"worker_unconfined", "a leak", func() { c.Prove = func(context.Context, sandbox.Cell) error { return errors.New("a leak") } }},
	} {
		os.RemoveAll(dir)
		seal(t, c, "echo@1", "cat")
		packages, _ := c.Packages()
		test.spoil()
		_, err := c.Start(t.Context(), "echo", "1", packages[0].Revisions[0].Digest)
		if p, ok := errors.AsType[*problem.Problem](err); !ok || p.Code != test.code || !strings.Contains(p.Message, test.names) {
			t.Errorf("want %s naming %q, got %v", test.code, test.names, err)
		}
	}
}
