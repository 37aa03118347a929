package skills

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/workspace"
)

// MaxText is the size of the largest skill or instructions, in bytes.
const MaxText = 256 << 10

const bom = "\ufeff"

var errTooLong = problem.New(problem.TooLarge, "too_large", "The text is longer than the limit of %d KiB.", MaxText>>10)

// A document is a file's bytes. One that is missing is empty.
type document []byte

func (d document) decode() (workspace.FileText, error) { return workspace.Decode(d) }

// decodeInWorkspace also reads a document in the encoding that is chosen for the workspace name.
func (d document) decodeInWorkspace(workspaces *workspace.Folders, name string) (workspace.FileText, error) {
	encodingLabel, err := workspaces.ResolveEncoding(name, d, "")
	if err != nil {
		return workspace.FileText{}, err
	}
	return workspace.DecodeAs(d, encodingLabel)
}

// An Edit replaces a text, unless that has changed since it was read.
type Edit = workspace.FileEdit

// edited returns the content after an edit, spelt as it was. A repeat is no conflict.
func (d document) edited(edit Edit) (document, error) {
	if len(edit.Text) > MaxText {
		return nil, errTooLong
	}
	edit.Text = strings.TrimPrefix(edit.Text, bom)
	content, err := edit.Applied(d)
	if len(content) > MaxText {
		return nil, errTooLong
	}
	return content, err
}

func read(files fs.FS, name string) (document, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, MaxText+1))
	if len(content) > MaxText {
		return nil, problem.New(problem.TooLarge, "too_large", "%s is longer than the limit of %d KiB.", path.Base(name), MaxText>>10)
	}
	return content, err
}

// write saves through a link that stays in the workspace, as from AGENTS.md to CLAUDE.md.
func write(root *workspace.Root, name string, content document) error {
	for range 8 {
		target, err := root.Readlink(name)
		if err != nil {
			break
		}
		if name = path.Join(path.Dir(name), target); path.IsAbs(target) {
			name = target // for the root to refuse
		}
	}
	return root.Save(name, content)
}

// tree is a workspace as an fs.FS. It opens only regular files, and Stat follows no final link.
type tree struct{ root *workspace.Root }

func (t tree) Stat(name string) (fs.FileInfo, error) { return t.root.Lstat(name) }

func (t tree) Open(name string) (fs.File, error) {
	file, _, err := t.root.Open(name)
	return file, err
}

func (t tree) ReadDir(name string) ([]fs.DirEntry, error) { return t.root.ReadDir(name) }

// cause returns a problem's sentence for showing in place, and passes a fault on.
func cause(err error) (string, error) {
	if p, ok := errors.AsType[*problem.Problem](err); ok {
		return p.Message, nil
	}
	return "", err
}

var (
	// mentionable are the names that Codex finds after a $.
	mentionable = regexp.MustCompile(`^[\w:-]+$`)
	separators  = regexp.MustCompile(`[^\pL\pN_]+`)
	ligatures   = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l")
)

// slug turns "Küchen Licht" into "kuchen-licht", and returns "" where that gives nothing mentionable.
func slug(typed string) string {
	name := strings.Trim(separators.ReplaceAllString(ligatures.Replace(prose.Fold(typed)), "-"), "-")
	if len(name) > maxName || !mentionable.MatchString(name) {
		return ""
	}
	return name
}
