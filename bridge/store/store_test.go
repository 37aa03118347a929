package store

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const words = Bucket[string]("words")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// written returns the path of a closed file that holds many pages of words.
func written(t *testing.T, migrations []func(Tx) error) string {
	path := filepath.Join(t.TempDir(), "bridge.db")
	db, err := open(path, migrations)
	must(t, err)
	must(t, db.Update(func(tx Tx) error {
		for i := range 2000 {
			must(t, words.Put(tx, fmt.Sprint(i), strings.Repeat("word ", 20)))
		}
		return nil
	}))
	must(t, db.Close())
	return path
}

func TestUnusableFileIsRefusedUntouched(t *testing.T) {
	page := os.Getpagesize()
	for name, c := range map[string]struct {
		migrations []func(Tx) error
		damage     func([]byte) []byte
		advice     string
	}{
		"newer":       {append(slices.Clone(migrations), migrations[0]), bytes.Clone, "update Codex Bridge"},
		"not a store": {migrations, func([]byte) []byte { return []byte("notes") }, "restore it from a backup"},
		"empty":       {migrations, func([]byte) []byte { return nil }, "restore it from a backup"},
		"cut short":   {migrations, func(b []byte) []byte { return b[:8*page] }, "restore it from a backup"},
		"zeroed page": {migrations, func(b []byte) []byte { clear(b[6*page : 7*page]); return b }, "restore it from a backup"},
	} {
		t.Run(name, func(t *testing.T) {
			path := written(t, c.migrations)
			content, _ := os.ReadFile(path)
			content = c.damage(content)
			must(t, os.WriteFile(path, content, 0o600))
			if _, err := Open(path); err == nil || !strings.Contains(err.Error(), c.advice) {
				t.Errorf("Open gave %v, want the advice %q", err, c.advice)
			}
			if after, _ := os.ReadFile(path); !bytes.Equal(after, content) {
				t.Error("the file was changed")
			}
		})
	}
}

func TestMigrationRunsOnceAfterACopyAndAllOrNothing(t *testing.T) {
	path, runs := written(t, migrations), 0
	next := append(slices.Clone(migrations), func(tx Tx) error {
		runs++
		return words.Put(tx, "0", "migrated")
	})
	first := func(path string, migrations []func(Tx) error) (word string) {
		db, err := open(path, migrations)
		must(t, err)
		defer db.Close()
		must(t, db.View(func(tx Tx) error { word, _, err = words.Get(tx, "0"); return err }))
		return word
	}
	if _, err := open(path, append(slices.Clone(next), func(Tx) error { return errors.New("no") })); err == nil || first(path, migrations) == "migrated" {
		t.Fatalf("a failed migration gave %v, or left a change", err)
	}
	runs = 0
	first(path, next)
	if first(path, next) != "migrated" || runs != 1 {
		t.Errorf("the migration ran %d times", runs)
	}
	if first(fmt.Sprintf("%s.format-%d", path, len(migrations)), migrations) == "migrated" {
		t.Error("the copy is not the old file")
	}
}

func TestScansAgreeWithASortedList(t *testing.T) {
	db, err := Open(filepath.Join(t.TempDir(), "bridge.db"))
	must(t, err)
	defer db.Close()
	random := rand.New(rand.NewPCG(1, 2))
	key := func(n int) (s string) {
		for range n {
			s += []string{"a", "b", "é"}[random.IntN(3)]
		}
		return s
	}
	var all []string
	for range 30 {
		must(t, db.Update(func(tx Tx) error {
			for range 40 {
				k := key(1 + random.IntN(5))
				all = append(all, k)
				must(t, words.Put(tx, k, k+strings.Repeat(" ", 300)))
			}
			gone := key(2)
			all = slices.DeleteFunc(all, func(k string) bool { return strings.HasPrefix(k, gone) })
			return words.DeleteAll(tx, gone, "")
		}))
		slices.Sort(all)
		all = slices.Compact(all)
		prefix, bound := key(random.IntN(3)), key(random.IntN(3))
		var up, down, wantUp, wantDown []string
		must(t, db.View(func(tx Tx) error {
			return errors.Join(
				words.Each(tx, prefix, bound, func(k, _ string) error { up = append(up, k); return nil }),
				words.Backward(tx, prefix, bound, func(k, _ string) error { down = append(down, k); return nil }))
		}))
		for _, k := range all {
			if strings.HasPrefix(k, prefix) && k >= prefix+bound {
				wantUp = append(wantUp, k)
			}
			if strings.HasPrefix(k, prefix) && (bound == "" || k < prefix+bound) {
				wantDown = append([]string{k}, wantDown...)
			}
		}
		if !slices.Equal(up, wantUp) || !slices.Equal(down, wantDown) {
			t.Fatalf("prefix %q, bound %q:\nup   %q\nwant %q\ndown %q\nwant %q", prefix, bound, up, wantUp, down, wantDown)
		}
	}
}
