package undo

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"codexbridge/bridge/diff"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
	"codexbridge/bridge/workspace"
)

const (
	maxCompared = 1 << 20
	// MaxDiffs is how many files can be compared at once.
	MaxDiffs = 20
)

// DiffQuery names some of a turn's files.
type DiffQuery struct {
	Tokens   []string `json:"tokens" jsonschema:"up to 20"`
	Encoding string   `json:"encoding,omitempty" jsonschema:"of contents that are not UTF-8; by default the workspace's"`
}

// ChangeDiff is what a turn did to those files.
type ChangeDiff struct {
	Diff string `json:"diff" jsonschema:"in git's form, with a sentence for what is not text"`

	Workspace   string `json:"workspace"`
	Encoding    string `json:"encoding,omitempty" jsonschema:"set if a file was decoded from a chosen encoding"`
	Undecodable bool   `json:"undecodable,omitempty" jsonschema:"a file needs another encoding"`
}

// Diff compares files as they were before and after the turn that is recorded under id.
func (h *History) Diff(name, id string, query DiffQuery) (ChangeDiff, error) {
	if len(query.Tokens) > MaxDiffs {
		return ChangeDiff{}, problem.New(problem.Invalid, "too_many_files", "Ask for up to %d files at once.", MaxDiffs)
	}
	var output strings.Builder
	result := ChangeDiff{Workspace: name}
	decoder := diffDecoder{workspaces: h.workspaces, requestedLabel: query.Encoding, result: &result}
	err := h.space(name).use(false, func(l *ledger) error {
		return l.db.View(func(tx store.Tx) error {
			if !records.Any(tx, id) {
				return errNotKept
			}
			for _, token := range query.Tokens {
				path, err := workspace.FromToken(token)
				c, found, failed := changes.Get(tx, id+"/"+path)
				if err = cmp.Or(err, failed); err != nil || !found {
					return cmp.Or[error](err, problem.New(problem.NotFound, "no_file", "That turn did not change %q.", path))
				}
				if err := l.diff(tx, &output, listed{path, c}, decoder); err != nil {
					return err
				}
			}
			return nil
		})
	})
	result.Diff = output.String()
	return result, err
}

func (l *ledger) diff(tx store.Tx, out *strings.Builder, c listed, decoder diffDecoder) error {
	label := func(side string, v version) string {
		if v.Kind == absent {
			return "/dev/null"
		}
		return Quoted(side + c.path)
	}
	fmt.Fprintf(out, "diff --git %s %s\n--- %s\n+++ %s\n", Quoted("a/"+c.path), Quoted("b/"+c.path), label("a/", c.Before), label("b/", c.After))
	note := func(format string, args ...any) error {
		fmt.Fprintf(out, format+"\n", args...)
		return nil
	}
	before, after := c.Before, c.After
	switch {
	case c.omitted() != "":
		return note("Not saved. %s", l.explain(c.omitted()))
	case before.Kind == after.Kind && before.Perm != after.Perm:
		note("Permissions changed from %03o to %03o.", uint32(before.Perm), uint32(after.Perm))
	case before.Kind != absent && after.Kind != absent && before.Kind != after.Kind:
		note("A %s became a %s.", before.Kind, after.Kind)
	case cmp.Or(before.Kind, after.Kind) != file:
		note("A %s.", cmp.Or(before.Kind, after.Kind))
	case before.Size+after.Size == 0:
		note("An empty file.")
	}
	if before.Sum == after.Sum {
		return nil
	}
	if max(before.Size, after.Size) > maxCompared {
		return note("Too large to compare: %d bytes before and %d after.", before.Size, after.Size)
	}
	var texts [2]string
	for i, v := range []version{before, after} {
		content, err := l.pack.read(tx, v)
		if err != nil {
			return err
		}
		if texts[i] = string(content); v.Kind == link {
			texts[i] = "link to " + Quoted(texts[i]) + "\n"
		}
	}
	notice, err := decoder.decodeTexts(&texts)
	if err != nil {
		return err
	}
	if notice != "" {
		return note("%s", notice)
	}
	out.WriteString(diff.FormatHunks(texts[0], texts[1]))
	return nil
}

// Quoted keeps a name with odd characters from passing as a line of a diff or a list.
func Quoted(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r == '"' || r == '\\' || !unicode.IsPrint(r) }) {
		return name
	}
	encoded, _ := json.Marshal(name)
	return string(encoded)
}
