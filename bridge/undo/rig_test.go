package undo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
	"codexbridge/bridge/workspace"
)

const ws = "home"

// A rig is a history and one workspace, beside a folder that nothing may touch.
type rig struct {
	*testing.T
	*History
	top, dir, outside string
	works             int
	db                *store.DB
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	top, _ := filepath.EvalSymlinks(t.TempDir())
	r := &rig{T: t, top: top, dir: top + "/workspaces/" + ws, outside: top + "/outside"}
	r.check(errors.Join(os.MkdirAll(r.dir, 0o755), os.Mkdir(r.outside, 0o755)))
	db, err := store.Open(t.TempDir() + "/bridge.db")
	r.check(err)
	t.Cleanup(func() { db.Close() })
	r.db = db
	r.restart()
	return r
}

func (r *rig) restart() {
	r.History = New(r.top+"/undo", &workspace.Folders{Dir: r.top + "/workspaces", DB: r.db})
	r.limits.glance = time.Hour // so that a test says when there is a sweep
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) equal(what string, got, want any) {
	r.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.Fatalf("%s (-want +got):\n%.3000s", what, diff)
	}
}

func (r *rig) at(name string) string { return filepath.Join(r.dir, name) }

// write takes pairs of a path and its content.
func (r *rig) write(pairs ...string) {
	r.Helper()
	for i := 0; i < len(pairs); i += 2 {
		r.check(os.MkdirAll(filepath.Dir(r.at(pairs[i])), 0o755))
		r.check(os.WriteFile(r.at(pairs[i]), []byte(pairs[i+1]), 0o644))
	}
}

func (r *rig) read(name string) string {
	content, _ := os.ReadFile(r.at(name))
	return string(content)
}

// upload writes as a person does.
func (r *rig) upload(name, content string) {
	r.Helper()
	root, err := r.workspaces.Open(ws)
	r.check(err)
	defer root.Close()
	_, err = root.Upload(workspace.Arrival{Path: name, Size: int64(len(content)), Existing: "replace"}, strings.NewReader(content))
	r.check(err)
}

// tree describes all in a folder: kinds, permissions, contents and targets.
func tree(dir string) map[string]string {
	all := map[string]string{}
	filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		info, _ := os.Lstat(path)
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			bytes, _ := os.ReadFile(path)
			content = string(bytes)
		}
		all[strings.TrimPrefix(path, dir)] = fmt.Sprintf("%v %q", info.Mode(), content)
		return nil
	})
	return all
}

func (r *rig) begin(chat string) *Turn {
	r.Helper()
	turn, err := r.Begin(ws, chat, "message")
	r.check(err)
	return turn
}

// start begins a command, or with paths a patch, and returns what ends it.
func (r *rig) start(turn *Turn, paths ...string) (done func()) {
	r.works++
	id := fmt.Sprint(r.works)
	r.Working(ws, turn.Chat, id, paths, false)
	return func() { r.Working(ws, turn.Chat, id, paths, true) }
}

// run has the turn do something, and waits until that has been swept.
func (r *rig) run(turn *Turn, do func(), paths ...string) {
	r.Helper()
	done := r.start(turn, paths...)
	do()
	done()
	r.sweep()
}

func (r *rig) sweep() {
	r.Helper()
	r.check(r.space(ws).use(true, (*ledger).refresh))
}

func (r *rig) end(turn *Turn) ChangeReport {
	r.Helper()
	defer turn.Release()
	report, err := turn.End()
	r.check(err)
	return report
}

// turn is a whole turn of one command.
func (r *rig) turn(chat string, do func()) (*Turn, ChangeReport) {
	r.Helper()
	turn := r.begin(chat)
	done := r.start(turn)
	do()
	done()
	return turn, r.end(turn)
}

func (r *rig) apply(turn *Turn, request UndoRequest) ChangeReport {
	r.Helper()
	report, err := r.Apply(ws, turn.ID, turn.Chat, request)
	r.check(err)
	return report
}

// refused expects the request to fail with the code, and to change nothing.
func (r *rig) refused(turn *Turn, request UndoRequest, code string) {
	r.Helper()
	before := tree(r.dir)
	_, err := r.Apply(ws, turn.ID, turn.Chat, request)
	if p, _ := errors.AsType[*problem.Problem](err); p == nil || p.Code != code {
		r.Fatalf("got %v, want %s", err, code)
	}
	r.equal("the workspace after a refusal", tree(r.dir), before)
}

// lines spells a report, one file a line.
func lines(report ChangeReport) string {
	var all []string
	for _, f := range report.Files {
		line := string(f.Action) + " " + f.Path
		for _, mark := range []struct {
			holds bool
			text  string
		}{{f.Folder, "/"}, {f.Shared, " shared"}, {f.LeftOut != "", " left out"}, {f.Conflict != "", " conflict"}, {f.Blocked, " blocked"}} {
			if mark.holds {
				line += mark.text
			}
		}
		all = append(all, line)
	}
	return strings.Join(all, "; ")
}

// saves reports whether the text is anywhere in the history's files.
func (r *rig) saves(text string) bool {
	for _, description := range tree(r.top + "/undo") {
		if strings.Contains(description, text) {
			return true
		}
	}
	return false
}
