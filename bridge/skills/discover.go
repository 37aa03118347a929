package skills

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"syscall"

	"codexbridge/bridge/skills/market"
)

// How far Codex looks below a folder of skills.
const (
	maxDepth   = 5
	maxFolders = 2000
)

var (
	errNoFile = badSkill("This folder has no SKILL.md. The name must be written just so.")
	errLinked = badSkill("SKILL.md is a link or the like, and Codex reads only an ordinary file.")
)

// A find is a folder that is, or is meant to be, a skill.
type find struct {
	folder string
	info   fs.FileInfo // of its file, unless there is an error
	err    error
}

func (f find) file() string { return path.Join(f.folder, market.SkillFile) }

// header reads the skill. With an error, it still has a name.
func (f find) header(files fs.FS) (h header, err error) {
	var content document
	if err = f.err; err == nil {
		content, err = read(files, f.file())
	}
	if err == nil {
		h, err = parseHeader(content, path.Base(f.folder))
	}
	h.Name = cmp.Or(h.Name, path.Base(f.folder))
	return h, err
}

// A search finds skills as Codex does, without reading them.
type search struct {
	files   fs.FS
	nested  bool // also look inside skills
	folders int
	finds   []find
}

func (s *search) at(folder string, depth int) {
	if s.folders++; s.folders > maxFolders {
		return
	}
	f, before := find{folder: folder}, len(s.finds)
	f.info, f.err = fs.Stat(s.files, f.file())
	missing := errors.Is(f.err, fs.ErrNotExist)
	switch {
	case errors.Is(f.err, syscall.ENOTDIR): // a link to a file
		return
	case f.err == nil && !f.info.Mode().IsRegular():
		f.err = errLinked
	}
	if !missing {
		s.finds = append(s.finds, f)
	}
	if (missing || s.nested) && depth < maxDepth {
		s.below(folder, depth)
	}
	if len(s.finds) == before && depth == 1 && !s.nested {
		s.finds = append(s.finds, find{folder: folder, err: errNoFile})
	}
}

func (s *search) below(folder string, depth int) error {
	entries, err := fs.ReadDir(s.files, folder)
	for _, entry := range entries {
		if entry.Name()[0] != '.' && entry.Type()&(fs.ModeDir|fs.ModeSymlink) != 0 {
			s.at(path.Join(folder, entry.Name()), depth+1)
		}
	}
	return err
}
