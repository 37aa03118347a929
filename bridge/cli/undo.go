package cli

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/undo"
)

func undoCommands(c *client) []*cobra.Command {
	return []*cobra.Command{
		changesCommand(c),
		undoCommand(c, "undo ID", "Take back what the chat's last turn did to files", false),
		undoCommand(c, "redo ID", "Bring back what undo took", true),
	}
}

// turnFlag returns a maker of paths under the chosen turn's changes.
func turnFlag(cmd *cobra.Command) func(chat string, rest ...string) string {
	seq := cmd.Flags().Uint("turn", 0, "the `seq` of any item of the turn (default: the last turn)")
	return func(chat string, rest ...string) string {
		return chatPath(chat, append([]string{"changes", strconv.Itoa(int(*seq))}, rest...)...)
	}
}

// orNoChanges takes a turn that changed nothing for one with an empty list.
func orNoChanges(report undo.ChangeReport, err error) (undo.ChangeReport, error) {
	if p, ok := errors.AsType[*problem.Problem](err); ok && p.Code == "no_changes" {
		return undo.ChangeReport{Files: []undo.ChangedFile{}}, nil
	}
	return report, err
}

func changesCommand(c *client) *cobra.Command {
	type changes struct {
		undo.ChangeReport
		Diff string `json:"diff,omitempty"`
	}
	var diff bool
	var encoding string
	var path func(string, ...string) string
	cmd := query("changes ID", "List the files that the chat's last turn changed", func(cmd *cobra.Command, args []string) (all changes, err error) {
		if all.ChangeReport, err = orNoChanges(fetch[undo.ChangeReport](cmd.Context(), c, http.MethodGet, path(args[0]), nil)); err != nil || !diff {
			return all, err
		}
		var text []byte
		for files := range slices.Chunk(all.Files, undo.MaxDiffs) {
			in := undo.DiffQuery{Encoding: encoding}
			for _, file := range files {
				in.Tokens = append(in.Tokens, file.Token)
			}
			part, err := fetch[undo.ChangeDiff](cmd.Context(), c, http.MethodPost, path(args[0], "diff"), in)
			if err != nil {
				return all, err
			}
			text = append(text, part.Diff...)
		}
		all.Diff = string(text)
		return all, nil
	}, func(w io.Writer, all changes) {
		if io.WriteString(w, all.Diff); diff {
			return
		}
		for _, file := range all.Files {
			note := ""
			if file.Undone {
				note = "undone"
			} else if file.Shared {
				note = "may be another's work"
			}
			printChange(w, string(file.Action), file, note)
		}
	})
	path = turnFlag(cmd)
	cmd.Flags().BoolVar(&diff, "diff", false, "print the differences")
	cmd.Flags().StringVar(&encoding, "encoding", "", "with --diff, the `name` of the encoding of files that are not UTF-8 (default: the workspace's)")
	return cmd
}

func printChange(w io.Writer, word string, file undo.ChangedFile, note string) {
	name := undo.Quoted(file.Path)
	if file.Folder {
		name += "/"
	}
	if file.LeftOut != "" {
		note = "not covered by undo: " + file.LeftOut
	}
	if note != "" {
		name += "  (" + note + ")"
	}
	fmt.Fprintf(w, "%-9s %s\n", word, name)
}

func undoCommand(c *client, use, short string, redo bool) *cobra.Command {
	var dryRun, later, keep, overwrite, asJSON bool
	var path func(string, ...string) string
	cmd := action(use, short, func(cmd *cobra.Command, args []string) error {
		in := undo.UndoRequest{Redo: redo, Later: later, Preview: true}
		in.Conflicts = getConflictChoice(keep, overwrite)
		send := func() (undo.ChangeReport, error) {
			return orNoChanges(fetch[undo.ChangeReport](cmd.Context(), c, http.MethodPost, path(args[0], "undo"), in))
		}
		report, err := send()
		if err != nil {
			return err
		}
		if !asJSON {
			printPlan(inert(cmd.OutOrStdout()), report, overwrite)
		}
		if slices.ContainsFunc(report.Files, func(f undo.ChangedFile) bool { return f.Conflict != "" }) && in.Conflicts == "" {
			err = errors.New("there is a conflict, so nothing was changed; choose --keep or --overwrite")
		} else if in.Preview = false; !dryRun {
			if report, err = send(); err != nil {
				return err
			}
		}
		if overwrite && slices.ContainsFunc(report.Files, func(f undo.ChangedFile) bool { return f.Blocked }) {
			err = errors.New("some conflicts cannot be overwritten, and those files stay as they are")
		}
		if report.ExpiredTurnCount > 0 {
			fmt.Fprintf(cmd.ErrOrStderr(), "The changes of %d of those turns are no longer kept, and are skipped.\n", report.ExpiredTurnCount)
		}
		if asJSON {
			return errors.Join(err, printJSON(cmd.OutOrStdout(), report))
		}
		if report.Count == 0 {
			fmt.Fprintf(cmd.ErrOrStderr(), "That turn has nothing to %s.\n", cmd.Name())
		}
		return err
	})
	path = turnFlag(cmd)
	cmd.Flags().BoolVarP(&dryRun, "dry-run", "n", false, "only list the files")
	cmd.Flags().BoolVar(&later, "later", false, "include every turn after the one that --turn names")
	cmd.Flags().BoolVar(&keep, "keep", false, "leave the files that conflict, and restore the rest")
	cmd.Flags().BoolVar(&overwrite, "overwrite", false, "restore the files that conflict too; the opposite command brings them back")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.MarkFlagsMutuallyExclusive("keep", "overwrite")
	return cmd
}

func getConflictChoice(keep, overwrite bool) undo.ConflictChoice {
	switch {
	case keep:
		return undo.Keep
	case overwrite:
		return undo.Overwrite
	}
	return ""
}

func printPlan(w io.Writer, plan undo.ChangeReport, overwrite bool) {
	for _, file := range plan.Files {
		word := "restore"
		switch {
		case file.LeftOut != "":
			word = "leave"
		case file.Conflict != "" && overwrite && !file.Blocked:
			word = "overwrite"
		case file.Conflict != "":
			word = "conflict"
		case file.Action == undo.Deleted:
			word = "remove"
		}
		printChange(w, word, file, file.Conflict)
	}
}
