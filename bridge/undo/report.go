package undo

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"codexbridge/bridge/store"
	"codexbridge/bridge/workspace"
)

// ChangeReport lists what a turn changed, or what Undo or Redo does.
type ChangeReport struct {
	Files  []ChangedFile `json:"files"`
	Count  int           `json:"count" jsonschema:"how many there are, whatever the limit"`
	Undone bool          `json:"undone" jsonschema:"the turn stands undone, wholly or in part"`

	ExpiredTurnCount int `json:"expiredTurnCount,omitempty" jsonschema:"with later, the number of turns whose changes are no longer kept and are skipped"`
}

// FileAction is what became of a path.
type FileAction string

const (
	Added    FileAction = "added"
	Modified FileAction = "modified"
	Deleted  FileAction = "deleted"
)

// Values lists the actions.
func (FileAction) Values() []FileAction { return []FileAction{Added, Modified, Deleted} }

// ChangedFile is a file or link, or a folder that no listed file accounts for.
type ChangedFile struct {
	Path     string     `json:"path"`
	Token    string     `json:"token" jsonschema:"the path in base64url, which also spells one that is not UTF-8"`
	Action   FileAction `json:"action" jsonschema:"in a turn's report, what the turn did; in that of Undo or Redo, what that does"`
	Folder   bool       `json:"folder,omitempty"`
	Shared   bool       `json:"shared,omitempty" jsonschema:"another turn, a terminal or a person may have had a part in it"`
	Undone   bool       `json:"undone,omitempty"`
	LeftOut  string     `json:"leftOut,omitempty" jsonschema:"why Undo does not cover it"`
	Conflict string     `json:"conflict,omitempty" jsonschema:"why Undo or Redo needs a choice"`
	Blocked  bool       `json:"blocked,omitempty" jsonschema:"it stays as it is even if conflicts are overwritten"`
}

func actionOf(from, to version) FileAction {
	switch {
	case from.Kind == absent:
		return Added
	case to.Kind == absent:
		return Deleted
	}
	return Modified
}

func (c change) omitted() omission { return cmp.Or(c.Before.Omitted, c.After.Omitted) }

func (h *History) explain(why omission) string {
	return map[omission]string{
		tooLarge:   fmt.Sprintf("It is larger than %d MiB.", h.limits.file>>20),
		noRoom:     fmt.Sprintf("The %d MiB that Undo keeps of a workspace were used up.", h.limits.index>>20),
		lowDisk:    "The disk was nearly full.",
		unreadable: "It could not be read.",
		notContent: "It is a pipe, socket or device.",
		tooling:    "Undo does not look into " + strings.Join(toolFolders, ", ") + ".",
	}[why]
}

// report describes changes, or if there are steps, what those do to them.
func (h *History) report(list []listed, steps []step) ChangeReport {
	parents := map[string]bool{}
	for _, c := range list {
		parents[path.Dir(c.path)] = true
	}
	report := ChangeReport{Files: []ChangedFile{}}
	add := func(s step) {
		folders := cmp.Or(s.Before.Kind, folder) == folder && cmp.Or(s.After.Kind, folder) == folder
		if folders && parents[s.path] && s.Before.Kind != s.After.Kind && s.conflict == "" {
			return
		}
		report.Files = append(report.Files, ChangedFile{
			Path: strings.ToValidUTF8(s.path, "\uFFFD"), Token: workspace.Token(s.path), Action: actionOf(s.from, s.to), Folder: folders,
			Shared: s.Shared, Undone: s.Undone, LeftOut: h.explain(s.omitted()), Conflict: s.conflict, Blocked: s.blocked,
		})
	}
	for _, c := range list {
		if report.Undone = report.Undone || c.Undone; steps == nil {
			add(step{listed: c, from: c.Before, to: c.After})
		}
	}
	for _, s := range steps {
		add(s)
	}
	report.Count = len(report.Files)
	return report
}

// Report returns the changes that are recorded under id.
func (h *History) Report(workspace, id string) (report ChangeReport, err error) {
	err = h.space(workspace).use(false, func(l *ledger) error {
		list, err := l.load(id)
		report = h.report(list, nil)
		return err
	})
	return report, err
}

func (l *ledger) load(id string) (list []listed, err error) {
	err = l.db.View(func(tx store.Tx) error {
		if list, err = changesOf(tx, id); err == nil && len(list) == 0 {
			err = errNotKept
		}
		return err
	})
	return list, err
}

// Names lists the first paths, each spelt by spell, and counts the rest.
func Names(files []ChangedFile, most int, spell func(string) string) string {
	var names []string
	for _, f := range files[:min(len(files), most)] {
		names = append(names, spell(f.Path))
	}
	if len(files) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(files)-most)
	}
	return strings.Join(names, ", ")
}
