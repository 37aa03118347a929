package claude

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/diff"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/undo"
)

// maxCompared is the largest file that a proposed edit is shown against.
const maxCompared = 1 << 20

// openRegular never leaves root, and never waits for a FIFO.
func openRegular(root *os.Root, name string) (*os.File, fs.FileInfo, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		file.Close()
		return nil, nil, fs.ErrInvalid
	}
	return file, info, nil
}

// contentOf returns the text of a file in dir, which is empty if there is no such file, or nil if it cannot be known.
func contentOf(dir, path string) *string {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	file, _, err := openRegular(root, prose.Relative(dir, path))
	if errors.Is(err, fs.ErrNotExist) {
		return new("")
	} else if err != nil {
		return nil
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxCompared+1))
	if err != nil || len(content) > maxCompared {
		return nil
	}
	return new(string(content))
}

// proposal is the diff that an edit asks for: against the file if that is known, else of the passage alone.
func (c *call) proposal(dir string, file *string) string {
	before, after := c.input.Get("old_string").Str, c.input.Get("[new_string,content].0").Str
	switch {
	case file == nil:
	case c.name == "Write":
		before = *file
	case before != "" && strings.Contains(*file, before):
		times := 1
		if c.input.Get("replace_all").Bool() {
			times = -1
		}
		before, after = *file, strings.Replace(*file, before, after, times)
	}
	return formatFileDiff(prose.Relative(dir, c.path()), before, after)
}

func heading(name string, created bool) string {
	from, to := undo.Quoted("a/"+name), undo.Quoted("b/"+name)
	if created {
		return fmt.Sprintf("diff --git %s %s\n--- /dev/null\n+++ %[2]s\n", from, to)
	}
	return fmt.Sprintf("diff --git %s %s\n--- %[1]s\n+++ %[2]s\n", from, to)
}

func formatFileDiff(name, before, after string) string {
	return heading(name, before == "") + diff.FormatHunks(before, after)
}

// applied spells out the hunks that Claude Code reports having written.
func applied(name string, hunks []gjson.Result) string {
	var text strings.Builder
	text.WriteString(heading(name, false))
	for _, hunk := range hunks {
		fmt.Fprintf(&text, "@@ -%d,%d +%d,%d @@\n", hunk.Get("oldStart").Int(), hunk.Get("oldLines").Int(), hunk.Get("newStart").Int(), hunk.Get("newLines").Int())
		for _, line := range hunk.Get("lines").Array() {
			text.WriteString(line.Str + "\n")
		}
	}
	return text.String()
}
