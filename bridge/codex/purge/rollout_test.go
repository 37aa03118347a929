package purge

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"codexbridge/bridge/codex"
)

// The expected lengths come from following every remaining thread's chain to its end.
func TestReferencedLengthsCoverExactlyWhatRemainingThreadsRead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		index := threadIndex{deleted: map[string]bool{}, currentRollout: map[string]string{}}
		var rollouts []rollout
		byID := map[string]rollout{}
		for i := range 1 + random.IntN(12) {
			file := rollout{id: fmt.Sprint("r", i), path: fmt.Sprint("r", i), threadID: fmt.Sprint("t", random.IntN(6))}
			if i > 0 && random.IntN(4) > 0 {
				file.baseID = fmt.Sprint("r", random.IntN(i))
				file.baseLength = 1 + random.Int64N(5)
			}
			rollouts = append(rollouts, file)
			byID[file.id] = file
			index.currentRollout[file.threadID] = file.path
			index.deleted[file.threadID] = random.IntN(3) == 0
		}
		expected := map[string]int64{}
		for thread, id := range index.currentRollout {
			for length := int64(wholeFile); id != "" && !index.deleted[thread]; id = byID[id].baseID {
				expected[id] = max(expected[id], length)
				length = byID[id].baseLength
			}
		}
		random.Shuffle(len(rollouts), func(i, j int) { rollouts[i], rollouts[j] = rollouts[j], rollouts[i] })
		if diff := cmp.Diff(expected, computeReferencedLengths(rollouts, index)); diff != "" {
			t.Fatalf("for %+v and %+v (-expected +actual):\n%s", rollouts, index, diff)
		}
	}
}

func TestThreadThatTheIndexLacksKeepsAllOfItsRollouts(t *testing.T) {
	rollouts := []rollout{{id: "a", path: "a", threadID: "t"}, {id: "b", path: "b", threadID: "t", baseID: "a", baseLength: 9}}
	for _, currentRollout := range []map[string]string{{}, {"t": "missing"}} {
		actual := computeReferencedLengths(rollouts, threadIndex{currentRollout: currentRollout})
		if diff := cmp.Diff(map[string]int64{"a": wholeFile, "b": wholeFile}, actual); diff != "" {
			t.Errorf("with the index %v (-expected +actual):\n%s", currentRollout, diff)
		}
	}
}

func TestSymbolicLinkInPlaceOfADatabaseIsRefused(t *testing.T) {
	home := t.TempDir()
	target := filepath.Join(t.TempDir(), "target")
	if err := os.WriteFile(target, nil, 0o600); err != nil { // SQLite would initialise an empty file
		t.Fatal(err)
	}
	if err := os.Symlink(target, filepath.Join(home, "queue_1.sqlite")); err != nil {
		t.Fatal(err)
	}
	if Run(codex.PurgeRequest{Home: home, LogDirectory: home}) == nil {
		t.Error("Run succeeded, expected an error for the link")
	}
	if content, _ := os.ReadFile(target); len(content) > 0 {
		t.Errorf("the link's target has %d bytes, expected none", len(content))
	}
}
