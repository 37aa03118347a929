package claude

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
)

const (
	// glance is how much of each end of a session is read to list it.
	glance = 64 << 10
	// maxFolder is where Claude Code cuts the name of a project's folder, before it adds a hash.
	maxFolder = 200
)

var errNoSession = problem.New(problem.NotFound, "not_found", "Claude Code has no such session in this workspace.")

// ClaudeSession is a conversation that Claude Code has saved.
type ClaudeSession struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`
	UpdatedAt time.Time `json:"updatedAt"`
	Chat      string    `json:"chat,omitempty" jsonschema:"the chat that continues it, if there is one"`
}

// folderOf returns a pattern for the folder that holds dir's sessions, and perhaps those of a directory with a like name.
func folderOf(dir string) string {
	var name []byte
	for _, unit := range utf16.Encode([]rune(dir)) {
		if unit-'0' > 9 && (unit|0x20)-'a' > 25 {
			unit = '-'
		}
		name = append(name, byte(unit))
	}
	if len(name) > maxFolder {
		return string(name[:maxFolder]) + "*"
	}
	return string(name)
}

// each calls visit with the saved sessions that match, in a folder and by id.
func (p *Program) each(folder, id string, visit func(id string, file *os.File, info fs.FileInfo) error) error {
	root, err := p.saved()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer root.Close()
	names, err := fs.Glob(root.FS(), folder+"/"+id+".jsonl")
	for _, name := range names {
		id := strings.TrimSuffix(path.Base(name), ".jsonl")
		if uuid.Validate(id) != nil {
			continue
		}
		if file, info, unopened := openRegular(root, name); unopened == nil {
			err = cmp.Or(err, visit(id, file, info))
			file.Close()
		}
	}
	return err
}

// Has reports whether the session can be resumed, wherever it began.
func (p *Program) Has(id string) (found bool, err error) {
	err = p.each("*", id, func(string, *os.File, fs.FileInfo) error {
		found = true
		return nil
	})
	return found, err
}

// Sessions lists those that began in dir, the latest first.
func (p *Program) Sessions(dir string) ([]ClaudeSession, error) {
	list := []ClaudeSession{}
	err := p.each(folderOf(dir), "*", func(id string, file *os.File, info fs.FileInfo) error {
		if session, ours := summary(dir, id, file, info); ours {
			list = append(list, session)
		}
		return nil
	})
	slices.SortFunc(list, func(a, b ClaudeSession) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	return list, err
}

// summary reads as far as the first message, and the end, where Claude Code repeats the title.
func summary(dir, id string, file *os.File, info fs.FileInfo) (session ClaudeSession, ours bool) {
	var first, named, generated string
	note := func(row gjson.Result) {
		switch row.Get("type").Str {
		case "custom-title":
			named = row.Get("customTitle").Str
		case "ai-title":
			generated = row.Get("aiTitle").Str
		}
	}
	for rows := scan(io.NewSectionReader(file, 0, info.Size())); !ours && rows.Scan(); {
		row := gjson.Parse(rows.Text())
		note(row)
		if text, images := promptOf(row); text != "" || len(images) > 0 {
			if first, ours = cmp.Or(text, "An image"), true; row.Get("cwd").Str != dir {
				return session, false
			}
		}
	}
	for rows := scan(io.NewSectionReader(file, max(info.Size()-glance, 0), glance)); ours && rows.Scan(); {
		if gjson.ValidBytes(rows.Bytes()) { // the first is cut
			note(gjson.Parse(rows.Text()))
		}
	}
	return ClaudeSession{ID: id, Title: transcript.TitleOf(named, generated, first), UpdatedAt: info.ModTime().UTC()}, ours
}

// Read returns one of dir's sessions.
func (p *Program) Read(dir, id string) (session ClaudeSession, past []transcript.Earlier, err error) {
	if id = strings.ToLower(strings.TrimSpace(id)); uuid.Validate(id) != nil {
		return session, nil, errNoSession
	}
	ours := false
	err = p.each(folderOf(dir), id, func(id string, file *os.File, info fs.FileInfo) (err error) {
		if !ours {
			if session, ours = summary(dir, id, file, info); ours {
				past, err = replay(dir, file)
			}
		}
		return err
	})
	if err == nil && !ours {
		err = errNoSession
	}
	return session, past, err
}
