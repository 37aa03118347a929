package workspace

import (
	"errors"
	"os"
	"slices"
	"testing"

	"codexbridge/bridge/store"
)

func TestMovesSurviveACrashAtEachStep(t *testing.T) {
	r := opened(t, "a", draftPrefix+"left")
	db, err := store.Open(t.TempDir() + "/db")
	must(t, err)
	defer db.Close()
	var told []string
	var failure error
	restart := func() *Folders {
		f := &Folders{Dir: r.folders.Dir, DB: db}
		f.Depend(Dependent{
			Busy: func(name string) error {
				if _, err := f.Prepare(name); code(err) != "workspace_moving" {
					t.Errorf("a turn could begin meanwhile: %v", err)
				}
				return nil
			},
			Moved: func(from, to string) error {
				told = append(told, from+">"+to)
				return failure
			},
		})
		must(t, f.Recover())
		f.Sweep()
		return f
	}
	expect := func(files string, moves ...string) {
		t.Helper()
		if got := tree(r.folders.Dir); got != files || !slices.Equal(told, moves) {
			t.Fatalf("there is %q, and the dependent was told %q; want %q and %q", got, told, files, moves)
		}
		told = nil
	}

	must(t, db.Update(func(tx store.Tx) error { return moves.Put(tx, pending, move{"ws", "new", "new"}) }))
	f := restart()
	expect("/ws /ws/a=a")

	failure = errors.New("cut short")
	if _, err := f.Rename("ws", " new "); !errors.Is(err, failure) {
		t.Fatal(err)
	}
	must(t, os.Mkdir(f.Dir+"/ws", 0o755)) // the old name is used again before the restart
	failure = nil
	restart()
	f = restart()
	expect("/new /new/a=a /ws", "ws>new", "ws>new")

	for _, taken := range []string{"ws", Default} {
		if _, err := f.Rename("new", taken); code(err) != "exists" {
			t.Errorf("renaming to %s gave %v", taken, err)
		}
	}
	failure = errors.New("cut short")
	if err := f.Delete("new"); !errors.Is(err, failure) {
		t.Fatal(err)
	}
	failure = nil
	restart()
	expect("/ws", "new>", "new>")
}
