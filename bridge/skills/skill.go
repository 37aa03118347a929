package skills

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/store"
	"codexbridge/bridge/workspace"
)

const (
	skillsFolder = ".agents/skills"
	blank        = bom + " \t\r\n" // what Codex does not allow before the front matter
)

// switchedOff lists the ids of skills, by workspace.
const switchedOff = store.Bucket[[]string]("skills-off")

// A Skill is a folder of a workspace that teaches Codex one thing.
type Skill struct {
	ID          string `json:"id" jsonschema:"its folder, below .agents/skills"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Enabled     bool   `json:"enabled"`
	Problem     string `json:"problem,omitempty" jsonschema:"why Codex is not given it"`
}

// SkillText is a skill with its SKILL.md.
type SkillText struct {
	Skill
	Text    string `json:"text"`
	Version string `json:"version"`
}

// NewSkill describes a skill to be made.
type NewSkill struct {
	Name        string `json:"name" jsonschema:"Weekly report becomes weekly-report; it replaces the name in text's front matter"`
	Description string `json:"description,omitempty" jsonschema:"when Codex should use it; needed unless text's front matter has one, which it replaces"`
	Text        string `json:"text" jsonschema:"the steps, or a whole SKILL.md"`
}

// A SkillMention is a skill that a message can call for with $name.
type SkillMention struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// A shelf is the skills of an open workspace.
type shelf struct {
	*workspace.Root
	name  string
	finds []find
	off   []string
	err   error // why there is no looking into the folder
}

func (s *Service) shelf(typed string) (*shelf, error) {
	name, err := s.Workspaces.Existing(typed)
	if err != nil {
		return nil, err
	}
	off, err := get(s.DB, switchedOff, name)
	if err != nil {
		return nil, err
	}
	root, err := s.Workspaces.Open(name)
	if err != nil {
		return nil, err
	}
	found := search{files: tree{root}}
	if err = found.below(skillsFolder, 0); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return &shelf{root, name, found.finds, off, err}, nil
}

func idOf(f find) string { return strings.TrimPrefix(f.folder, skillsFolder+"/") }

// list has an entry for each find.
func (sh *shelf) list() ([]Skill, error) {
	list, holders := []Skill{}, map[string]string{}
	for _, f := range sh.finds {
		h, err := f.header(tree{sh.Root})
		skill := Skill{ID: idOf(f), Name: h.Name, Description: h.Description, Enabled: !slices.Contains(sh.off, idOf(f))}
		if err == nil && holders[h.Name] != "" {
			err = badSkill("The skill in the folder " + holders[h.Name] + " has the same name. Rename one of them.")
		} else if err == nil && skill.Enabled {
			holders[h.Name] = skill.ID
		}
		if skill.Problem, err = cause(err); err != nil {
			return nil, err
		}
		list = append(list, skill)
	}
	return list, nil
}

func (sh *shelf) find(id string) (int, error) {
	i := slices.IndexFunc(sh.finds, func(f find) bool { return idOf(f) == id })
	if i < 0 {
		return 0, cmp.Or[error](sh.err, problem.New(problem.NotFound, "no_skill", "Workspace %q has no skill in the folder %q.", sh.name, id))
	}
	return i, nil
}

// content takes a missing file as an empty one, so that it can be written.
func (sh *shelf) content(f find) (document, error) {
	if f.err == errNoFile {
		return nil, nil
	} else if f.err != nil {
		return nil, f.err
	}
	return read(tree{sh.Root}, f.file())
}

// List returns a workspace's skills by folder, broken ones included.
func (s *Service) List(workspace string) ([]Skill, error) {
	sh, err := s.shelf(workspace)
	if err != nil {
		return nil, err
	}
	defer sh.Close()
	list, err := sh.list()
	return list, cmp.Or(sh.err, err)
}

// Mentions returns the workspace's working skills, then the plugins'.
func (s *Service) Mentions(workspace string) ([]SkillMention, error) {
	sh, err := s.shelf(workspace)
	if err != nil {
		return nil, err
	}
	defer sh.Close()
	list, err := sh.list()
	plugins, stored := all(s.DB, installs)
	for _, p := range plugins {
		for _, skill := range p.Skills {
			list = append(list, Skill{Name: skill.Name, Description: skill.Description, Enabled: p.Enabled, Problem: skill.Problem})
		}
	}
	mentions := []SkillMention{}
	for _, skill := range list {
		if skill.Enabled && skill.Problem == "" && mentionable.MatchString(skill.Name) {
			mentions = append(mentions, SkillMention{skill.Name, skill.Description})
		}
	}
	return mentions, cmp.Or(err, stored)
}

// with calls use on one of a workspace's skills.
func (s *Service) with(workspace, id string, use func(sh *shelf, i int) error) error {
	sh, err := s.shelf(workspace)
	if err != nil {
		return err
	}
	defer sh.Close()
	i, err := sh.find(id)
	if err != nil {
		return err
	}
	return use(sh, i)
}

// Get returns a skill for editing.
func (s *Service) Get(workspace, id string) (skill SkillText, err error) {
	err = s.with(workspace, id, func(sh *shelf, i int) error {
		content, err := sh.content(sh.finds[i])
		if err != nil {
			return err
		}
		list, err := sh.list()
		if err != nil {
			return err
		}
		text, err := content.decodeInWorkspace(s.Workspaces, sh.name)
		skill = SkillText{list[i], text.Text, text.Version}
		return err
	})
	return skill, err
}

// Create makes a skill under a name that is not taken.
func (s *Service) Create(workspace string, in NewSkill) (SkillText, error) {
	id, content := slug(in.Name), document(strings.TrimLeft(in.Text, blank))
	if id == "" {
		return SkillText{}, badSkill("A skill's name holds up to 64 Latin letters, digits and hyphens, so that a message can call for it with $name.")
	}
	var err error
	typed := header{Name: id, Description: prose.OneLine(in.Description)}
	if bytes.HasPrefix(content, []byte("---")) {
		content, err = overrideHeader(content, typed)
	} else {
		content, err = typed.before(in.Text)
	}
	if err != nil {
		return SkillText{}, err
	}
	s.editing.Lock()
	defer s.editing.Unlock()
	sh, err := s.shelf(workspace)
	if err != nil {
		return SkillText{}, err
	}
	defer sh.Close()
	f := find{folder: path.Join(skillsFolder, id)}
	if _, err := sh.Lstat(f.folder); err == nil {
		return SkillText{}, taken(id)
	}
	if err := cmp.Or(sh.err, s.switchSkill(sh.name, id, true)); err != nil { // one of that name may have been off
		return SkillText{}, err
	}
	return s.put(sh, f, content)
}

func taken(name string) error {
	return problem.New(problem.Conflict, "exists", "There is already a skill named %q. Choose another name.", name)
}

// Save replaces a skill's SKILL.md with one that Codex can read.
func (s *Service) Save(workspace, id string, edit Edit) (skill SkillText, err error) {
	s.editing.Lock()
	defer s.editing.Unlock()
	err = s.with(workspace, id, func(sh *shelf, i int) error {
		content, err := sh.content(sh.finds[i])
		if err == nil {
			edit.Encoding, err = s.Workspaces.ResolveEncoding(sh.name, content, edit.Encoding)
		}
		if err == nil {
			content, err = content.edited(edit)
		}
		if !utf8.Valid(content) {
			content = document(edit.Text)
		}
		if err == nil {
			skill, err = s.put(sh, sh.finds[i], bytes.TrimLeft(content, blank))
		}
		return err
	})
	return skill, err
}

func (s *Service) put(sh *shelf, f find, content document) (SkillText, error) {
	if len(content) > MaxText {
		return SkillText{}, errTooLong
	}
	h, err := parseHeader(content, path.Base(f.folder))
	if err != nil {
		return SkillText{}, err
	}
	others, err := sh.list()
	if err != nil {
		return SkillText{}, err
	}
	if slices.ContainsFunc(others, func(other Skill) bool { return other.Name == h.Name && other.ID != idOf(f) && other.Problem == "" }) {
		return SkillText{}, taken(h.Name)
	}
	if err := write(sh.Root, f.file(), content); err != nil {
		return SkillText{}, err
	}
	s.Changes.Note("skills")
	return s.Get(sh.name, idOf(f))
}

// Switch offers a skill to Codex or withholds it, and leaves its files alone.
func (s *Service) Switch(workspace, id string, on bool) error {
	return s.with(workspace, id, func(sh *shelf, _ int) error { return s.switchSkill(sh.name, id, on) })
}

func (s *Service) switchSkill(workspace, id string, on bool) error {
	return s.change("skills", func(tx store.Tx) error {
		off, _, err := switchedOff.Get(tx, workspace)
		if off = slices.DeleteFunc(off, func(other string) bool { return other == id }); !on {
			off = append(off, id)
		}
		return cmp.Or(err, switchedOff.Put(tx, workspace, off))
	})
}

// Delete moves a skill's folder to the trash. Of a link to a folder, it moves only the link.
func (s *Service) Delete(workspace, id string) error {
	s.editing.Lock()
	defer s.editing.Unlock()
	return s.with(workspace, id, func(sh *shelf, i int) error {
		if err := sh.Trash(sh.finds[i].folder); err != nil {
			return err
		}
		s.Changes.Note("trash")
		return s.switchSkill(sh.name, id, true)
	})
}
