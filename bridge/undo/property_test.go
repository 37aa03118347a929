package undo

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// meddle does random things to the workspace. Many fail, which is as good.
func (r *rig) meddle(random *rand.Rand, times int) {
	names := []string{"a", "b", "a b", "caf\xe9\n"}
	path := func() string {
		parts := []string{r.dir}
		for range 1 + random.IntN(3) {
			// It must not itself write through the links that it has made.
			if info, err := os.Lstat(filepath.Join(parts...)); err == nil && !info.IsDir() {
				break
			}
			parts = append(parts, names[random.IntN(len(names))])
		}
		return filepath.Join(parts...)
	}
	for range times {
		at := path()
		info, err := os.Lstat(at)
		plain := err != nil || info.Mode()&os.ModeSymlink == 0
		switch op := random.IntN(10); {
		case op < 4 && plain:
			os.MkdirAll(filepath.Dir(at), 0o755)
			os.WriteFile(at, []byte([]string{"", "one\n", "two\n", "\x00\xff", fmt.Sprint(random.Int())}[random.IntN(5)]), 0o644)
		case op == 4:
			os.RemoveAll(at)
		case op == 5:
			os.Rename(at, path())
		case op == 6 && plain:
			os.Chmod(at, []os.FileMode{0o700, 0o750, 0o777}[random.IntN(3)])
		case op == 7:
			os.RemoveAll(at)
			os.Symlink([]string{"a", "../b", r.outside, "nowhere"}[random.IntN(4)], at)
		case op == 8:
			os.RemoveAll(at)
			os.MkdirAll(at, 0o755)
		case op == 9 && plain:
			os.Link(at, path())
		}
	}
}

func eachSeed(t *testing.T, test func(*rig, *rand.Rand)) {
	t.Parallel()
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := newRig(t)
			r.limits.garbage = 0 // so that nothing needed may be collected
			random := rand.New(rand.NewPCG(seed, 6))
			r.meddle(random, 30)
			test(r, random)
			r.equal("the folder outside", len(tree(r.outside)), 1)
		})
	}
}

const seeds = 12

func TestUndoThenRedoGivesEachStateBack(t *testing.T) {
	eachSeed(t, func(r *rig, random *rand.Rand) {
		states, turns := []map[string]string{tree(r.dir)}, []*Turn(nil)
		for len(turns) < 3 {
			turn := r.begin("chat")
			for range 1 + random.IntN(2) {
				r.run(turn, func() { r.meddle(random, 8) })
			}
			changed := r.end(turn).Count > 0
			r.equal("whether changes are listed", changed, !maps.Equal(tree(r.dir), states[len(turns)]))
			if changed {
				states, turns = append(states, tree(r.dir)), append(turns, turn)
			}
		}
		for i, turn := range slices.Backward(turns) {
			r.apply(turn, UndoRequest{})
			r.equal("after Undo", tree(r.dir), states[i])
		}
		for i, turn := range turns {
			r.apply(turn, UndoRequest{Redo: true})
			r.equal("after Redo", tree(r.dir), states[i+1])
		}
	})
}

func TestNoChoiceLosesAnothersWork(t *testing.T) {
	files := func(state map[string]string) map[string]string {
		state = maps.Clone(state)
		maps.DeleteFunc(state, func(_, description string) bool { return strings.HasPrefix(description, "d") })
		return state
	}
	eachSeed(t, func(r *rig, random *rand.Rand) {
		for _, choice := range []ConflictChoice{Keep, Overwrite} {
			turn, report := r.turn("chat", func() { r.meddle(random, 20) })
			if report.Count == 0 {
				continue
			}
			before, after := report, tree(r.dir)
			r.meddle(random, 6)
			meddled := tree(r.dir)
			plan := r.apply(turn, UndoRequest{Preview: true})
			r.equal("after a preview", tree(r.dir), meddled)
			if strings.Contains(lines(plan), "conflict") {
				r.refused(turn, UndoRequest{}, "undo_conflict")
			}
			r.apply(turn, UndoRequest{Conflicts: choice})
			undone := tree(r.dir)
			for name, theirs := range files(meddled) {
				if choice == Keep && theirs != after[name] && undone[name] != theirs {
					r.Fatalf("%q was taken back from %s to %s, in undoing %s", name, theirs, undone[name], lines(before))
				}
			}
			if choice == Overwrite {
				r.apply(turn, UndoRequest{Redo: true, Conflicts: Keep})
				redone := tree(r.dir)
				for name, theirs := range files(meddled) {
					// What someone had put back as it was before the turn counts as undone, and so is redone.
					if redone[name] != theirs && undone[name] != theirs {
						r.Fatalf("%q was %s, and after Undo and Redo is %s", name, theirs, redone[name])
					}
				}
			}
		}
	})
}
