package internet_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"codexbridge/addon/e2e/rig"
)

const howToAdd = "Have fill, in stored_writer_test.go, store one through the API. Then add a fixture, and leave the old ones as they are:\n" +
	"\tgo test -tags system ./addon/e2e/internet -run TestStoredDataOpensWhole -add-fixture NAME"

var (
	// passing are the buckets that hold something only for a moment. A fixture has them empty.
	passing = []string{"notice-pending", "orphans", "task-results", "workspace-moves"}
	// unreachable are those that fill cannot bring about, with the reason.
	unreachable = map[string]string{"first-start": "only the add-on writes it", "task-leftovers": "a task's history must overflow first"}
)

// This needs no bridge, so it runs without the tag that the other tests of the fixtures have.
func TestStoredDataHasEveryBucket(t *testing.T) {
	fixtures, _ := filepath.Glob("testdata/data-*.tar.gz")
	filled := map[string]bool{}
	for _, fixture := range fixtures {
		dir := t.TempDir()
		rig.Spawn(t, nil, nil, "tar", "-xzf", fixture, "-C", dir, "--no-same-owner", "data/bridge").Result()
		ledgers, _ := filepath.Glob(dir + "/data/bridge/undo/*/ledger.db")
		for _, file := range append(ledgers, dir+"/data/bridge/bridge.db") {
			db, err := bolt.Open(file, 0o600, nil)
			rig.Check(t, err)
			defer db.Close()
			rig.Check(t, db.View(func(tx *bolt.Tx) error {
				return tx.ForEach(func(name []byte, bucket *bolt.Bucket) error {
					filled[string(name)] = filled[string(name)] || bucket.Stats().KeyN > 0
					return nil
				})
			}))
		}
	}
	for _, bucket := range declaredBuckets(t) {
		if full, found := filled[bucket]; !(full || found && slices.Contains(passing, bucket) || unreachable[bucket] != "") {
			t.Errorf("No fixture has a value in the bucket %q. %s", bucket, howToAdd)
		}
	}
}

var bucketDeclaration = regexp.MustCompile(`(?s)= (?:store\.)?Bucket\[.*?\]\("([^"]+)"\)`)

// declaredBuckets reads the source, since a bucket is in no file until it has had a value.
func declaredBuckets(t *testing.T) (names []string) {
	for _, top := range []string{"../../../bridge", "../.."} {
		rig.Check(t, filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == "node_modules" {
				return fs.SkipDir
			} else if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := os.ReadFile(path)
			for _, match := range bucketDeclaration.FindAllSubmatch(source, -1) {
				names = append(names, string(match[1]))
			}
			return err
		}))
	}
	if !slices.Contains(names, "chats") || !slices.Contains(names, "first-start") {
		t.Fatalf("the search for buckets found only %q", names)
	}
	return names
}
