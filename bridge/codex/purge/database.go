package purge

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// A threadIndex is what Codex's state database and the bridge know of the threads.
type threadIndex struct {
	deleted        map[string]bool   // by thread id, with the sub-agents' threads
	currentRollout map[string]string // a file name by thread id; a reverted thread has older files too
}

// selectDescendants lists the threads in the JSON array %s and, transitively, their sub-agents'.
const selectDescendants = `
	WITH RECURSIVE deleted(id) AS (
		SELECT value FROM json_each(%s)
		UNION SELECT child_thread_id FROM thread_spawn_edges JOIN deleted ON parent_thread_id = deleted.id
	) SELECT id FROM deleted`

func readThreadIndex(home string, deletedThreads []string) (threadIndex, error) {
	index := threadIndex{deleted: map[string]bool{}, currentRollout: map[string]string{}}
	for _, id := range deletedThreads {
		index.deleted[id] = true
	}
	statePaths := findFiles(home, "state_*.sqlite")
	if len(statePaths) == 0 {
		return index, nil
	}
	// After an upgrade of Codex, the file with the highest version number is the one in use.
	newest := slices.MaxFunc(statePaths, func(a, b string) int {
		if len(a) != len(b) {
			return len(a) - len(b)
		}
		return strings.Compare(a, b)
	})
	err := withDatabase(newest, func(conn *sqlite3.Conn) error {
		err := forEachRow(conn, fmt.Sprintf(selectDescendants, index.quoteDeleted()), func(row *sqlite3.Stmt) {
			index.deleted[row.ColumnText(0)] = true
		})
		if err != nil {
			return err
		}
		return forEachRow(conn, "SELECT id, rollout_path FROM threads", func(row *sqlite3.Stmt) {
			index.currentRollout[row.ColumnText(0)] = filepath.Base(row.ColumnText(1))
		})
	})
	return index, err
}

// quoteDeleted returns the ids of the deleted threads as an SQL literal that holds a JSON array.
func (index threadIndex) quoteDeleted() string {
	ids := slices.AppendSeq([]string{}, maps.Keys(index.deleted))
	encoded, _ := json.Marshal(ids) // strings always encode
	return sqlite3.Quote(string(encoded))
}

// vacuumDatabases rewrites each database without deleted text, free pages or a
// write-ahead log. It does so in place, so the backup snapshot's hard links follow.
func vacuumDatabases(home string, index threadIndex) error {
	statementsByKind := map[string]string{
		// A thread's first message stays in these columns after a revert has dropped it. The bridge has its own titles.
		"state": `UPDATE threads SET title = 'Chat', preview = 'Chat', first_user_message = 'Chat';`,
		"goals": `DELETE FROM thread_goals WHERE thread_id IN (SELECT value FROM json_each(` + index.quoteDeleted() + `));`,
	}
	var failures []error
	for _, path := range findFiles(home, "*.sqlite") {
		kind, _, _ := strings.Cut(filepath.Base(path), "_")
		failures = append(failures, withDatabase(path, func(conn *sqlite3.Conn) error {
			return conn.Exec(statementsByKind[kind] + "VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")
		}))
	}
	return errors.Join(failures...)
}

func withDatabase(path string, use func(*sqlite3.Conn) error) error {
	if err := requireRegularFile(path); err != nil {
		return err
	}
	conn, err := sqlite3.OpenFlags(path, sqlite3.OPEN_READWRITE)
	if err != nil {
		return fmt.Errorf("open %s: %w", path, err)
	}
	// An exclusive lock needs no shared-memory file, and fails if a Codex still has the database open.
	err = conn.Exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA temp_store = MEMORY;")
	if err == nil {
		err = use(conn)
	}
	if err = errors.Join(err, conn.Close()); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func forEachRow(conn *sqlite3.Conn, query string, visit func(*sqlite3.Stmt)) error {
	statement, _, err := conn.Prepare(query)
	if err != nil {
		return err
	}
	defer statement.Close()
	for statement.Step() {
		visit(statement)
	}
	return statement.Err()
}
