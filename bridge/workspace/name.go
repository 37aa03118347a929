package workspace

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"codexbridge/bridge/problem"
)

const (
	// maxName limits a new name, in characters. An existing directory's can have maxNameBytes.
	maxName      = 64
	maxNameBytes = 255
)

// UnusableDirectory is a directory or symlink beside the workspaces that cannot be one.
type UnusableDirectory struct {
	Name  string `json:"name"`
	Cause string `json:"cause"`
}

func isForbiddenInName(r rune) bool {
	return r == '/' || unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp)
}

// checkName returns why a directory with this name cannot be a workspace.
func checkName(name string) error {
	var cause string
	switch {
	case name == "":
		cause = "be empty"
	case len(name) > maxNameBytes:
		cause = fmt.Sprintf("be longer than %d bytes", maxNameBytes)
	case !utf8.ValidString(name):
		cause = "be in an encoding other than UTF-8"
	case strings.ContainsFunc(name, isForbiddenInName):
		cause = "contain a slash, a line break or another control character"
	case strings.HasPrefix(name, "."):
		cause = "begin with a dot"
	case name != strings.TrimSpace(name):
		cause = "begin or end with a space"
	default:
		return nil
	}
	return problem.New(problem.Invalid, "bad_workspace", "A workspace name cannot %s.", cause)
}

func checkNewNameLength(name string) error {
	if utf8.RuneCountInString(name) > maxName {
		return problem.New(problem.Invalid, "bad_workspace", "A new workspace's name holds up to %d characters.", maxName)
	}
	return nil
}

// findFreeName returns base, or if that is taken a numbered variant of it.
func (f *Folders) findFreeName(base string) string {
	const maxBaseBytes = maxNameBytes - 16
	name := base
	for number := 2; ; number++ {
		_, isWorkspace, _ := f.Find(name) // after an error, Lstat decides
		if _, err := os.Lstat(filepath.Join(f.Dir, name)); err != nil && !isWorkspace {
			return name
		}
		name = fmt.Sprintf("%s (%d)", strings.ToValidUTF8(base[:min(len(base), maxBaseBytes)], ""), number)
	}
}

// ListUnusableDirectories returns the directories and symlinks that List omits, except the bridge's own.
func (f *Folders) ListUnusableDirectories() ([]UnusableDirectory, error) {
	entries, err := os.ReadDir(f.Dir)
	if err != nil {
		return nil, fmt.Errorf("list workspaces: %w", err)
	}
	unusable := []UnusableDirectory{}
	for _, entry := range entries {
		name := entry.Name()
		var cause string
		switch nameErr := checkName(name); {
		case isInternalName(name):
			continue
		case entry.Type() == fs.ModeSymlink && f.project(name) == "":
			cause = "It is a symbolic link, and a workspace must be a real folder."
		case entry.IsDir() && nameErr != nil:
			cause = nameErr.Error()
		default:
			continue
		}
		unusable = append(unusable, UnusableDirectory{Name: strings.ToValidUTF8(name, "\uFFFD"), Cause: cause})
	}
	return unusable, nil
}

func isInternalName(name string) bool {
	return name == trashDirectoryName || name == ".sandbox-check" || strings.HasPrefix(name, removalPrefix) || strings.HasPrefix(name, draftPrefix)
}
