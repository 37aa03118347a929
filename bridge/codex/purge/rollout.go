package purge

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"

	"github.com/tidwall/gjson"
)

// A rollout is one file of a thread's history. A fork, and a thread after a
// revert, continues from a prefix of another rollout, its base.
type rollout struct {
	path       string
	id         string
	threadID   string
	baseID     string // empty if it has no base
	baseLength int64  // in bytes
}

// rolloutName matches rollout-TIME-THREAD.jsonl and, after a revert, rollout-TIME-THREAD_ROLLOUT.jsonl.
var rolloutName = regexp.MustCompile(`^rollout-.{19}-([0-9a-f-]{36})(?:_([0-9a-f-]{36}))?\.jsonl$`)

const (
	wholeFile     = math.MaxInt64
	maxHeaderSize = 16 << 20
)

// trimRollouts removes each rollout that no remaining thread reaches, and
// truncates each base to its longest referenced prefix. Codex does neither.
func trimRollouts(home string, index threadIndex) error {
	var rollouts []rollout
	for _, pattern := range []string{"sessions/*/*/*/rollout-*", "archived_sessions/rollout-*"} {
		for _, path := range findFiles(home, pattern) {
			if filepath.Ext(path) == ".new" { // the partial copy of an interrupted import
				if err := os.Remove(path); err != nil {
					return err
				}
				continue
			}
			// One that cannot be read may refer to any other, so nothing is trimmed then.
			file, err := readRollout(path)
			if err != nil {
				return fmt.Errorf("read a rollout's header: %w", err)
			}
			rollouts = append(rollouts, file)
		}
	}
	lengths := computeReferencedLengths(rollouts, index)
	for _, file := range rollouts {
		if err := trimFile(file.path, lengths[file.id]); err != nil {
			return fmt.Errorf("trim a rollout: %w", err)
		}
	}
	return nil
}

func readRollout(path string) (rollout, error) {
	match := rolloutName.FindStringSubmatch(filepath.Base(path))
	if match == nil {
		return rollout{}, fmt.Errorf("%s has an unknown name format", path)
	}
	if err := requireRegularFile(path); err != nil {
		return rollout{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return rollout{}, err
	}
	defer file.Close()
	// A full disk can leave the header incomplete. Codex cannot resume such a thread, and it needs no base.
	header, err := bufio.NewReader(io.LimitReader(file, maxHeaderSize)).ReadBytes('\n')
	if err != nil && err != io.EOF {
		return rollout{}, err
	}
	base := gjson.GetBytes(header, "payload.history_base")
	result := rollout{path: path, id: match[2], threadID: match[1], baseID: base.Get("thread_id").Str, baseLength: base.Get("end_byte_offset").Int()}
	if result.id == "" {
		result.id = result.threadID
	}
	if result.baseLength <= 0 {
		result.baseLength = wholeFile
	}
	return result, nil
}

// computeReferencedLengths returns, by rollout id, how many bytes the remaining threads need.
func computeReferencedLengths(rollouts []rollout, index threadIndex) map[string]int64 {
	byID := map[string]rollout{}
	existingNames := map[string]bool{}
	for _, file := range rollouts {
		byID[file.id] = file
		existingNames[filepath.Base(file.path)] = true
	}
	lengths := map[string]int64{}
	for _, file := range rollouts {
		// If the index does not name an existing file for a thread, all of its files are kept.
		currentName := index.currentRollout[file.threadID]
		superseded := existingNames[currentName] && currentName != filepath.Base(file.path)
		if index.deleted[file.threadID] || superseded {
			continue
		}
		lengths[file.id] = wholeFile
		for child := file; child.baseID != "" && lengths[child.baseID] < child.baseLength; child = byID[child.baseID] {
			lengths[child.baseID] = child.baseLength
		}
	}
	return lengths
}

// trimFile shortens the file to at most length bytes, or removes it if length is 0.
func trimFile(path string, length int64) error {
	if length == 0 {
		return os.Remove(path)
	}
	info, err := os.Lstat(path)
	if err != nil || info.Size() <= length {
		return err
	}
	return os.Truncate(path, length)
}
