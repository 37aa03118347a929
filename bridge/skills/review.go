package skills

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/skills/market"
)

// A PluginChoice names a plugin of the catalogue.
type PluginChoice struct {
	Marketplace string `json:"marketplace"`
	Name        string `json:"name"`
}

// A PluginSummary is what a plugin holds.
type PluginSummary struct {
	PluginChoice
	Title       string              `json:"title"`
	Description string              `json:"description"`
	Author      string              `json:"author"`
	Version     string              `json:"version"`
	Revision    string              `json:"revision" jsonschema:"differs when its files do"`
	Skills      []PluginSkill       `json:"skills"`
	Unused      []market.PluginPart `json:"unused" jsonschema:"what never runs or takes effect"`
}

// A PluginSkill is a skill that a plugin brings to every workspace.
type PluginSkill struct {
	Name        string `json:"name" jsonschema:"plugin:skill"`
	Description string `json:"description"`
	Path        string `json:"path"`
	Problem     string `json:"problem,omitempty"`
}

// A PluginReview shows a plugin before it is installed.
type PluginReview struct {
	PluginSummary
	Files   []market.PluginFile `json:"files"`
	From    string              `json:"from,omitempty" jsonschema:"the archive that it comes from, if not its marketplace's"`
	Problem string              `json:"problem,omitempty" jsonschema:"why it cannot be installed"`
}

// PluginText is one of a plugin's files.
type PluginText struct {
	Text string `json:"text"`
}

// An opened plugin is good only while its archive is open.
type opened struct {
	*market.Plugin
	archive *market.Archive
	entry   market.Entry
	choice  PluginChoice
}

// open fetches a plugin that has a repository of its own. Close its archive after use.
func (s *Service) open(ctx context.Context, choice PluginChoice) (o opened, err error) {
	m, err := s.marketplace(choice.Marketplace)
	if err != nil {
		return o, err
	}
	o.choice = PluginChoice{m.Name, slug(choice.Name)}
	entries, err := s.entries(m, o.choice.Name)
	switch o.entry = entries[o.choice.Name]; {
	case err != nil:
	case o.entry.Name == "":
		err = problem.New(problem.NotFound, "no_plugin", "The marketplace %s has no plugin %q.", m.Name, choice.Name)
	case o.entry.Problem != "":
		err = problem.New(problem.Conflict, "bad_plugin", "%s cannot be installed. %s", o.entry.Title, o.entry.Problem)
	case o.entry.Remote != "":
		o.archive, err = s.borrow(ctx, o.entry)
	default:
		if o.archive, err = market.OpenPart(s.archiveOf(m.Copy), m.Top, o.entry.Folder); errors.Is(err, fs.ErrNotExist) {
			err = errNoCopy
		}
	}
	if err != nil {
		return o, err
	}
	if o.Plugin, err = o.archive.Plugin(o.entry); err != nil {
		o.archive.Close()
	}
	return o, err
}

// borrow keeps the last archive, so that what is installed after a review is not fetched again.
func (s *Service) borrow(ctx context.Context, entry market.Entry) (*market.Archive, error) {
	url := entry.Remote
	s.fetching.Lock()
	defer s.fetching.Unlock()
	defer s.sweepCopies()
	if s.borrowed.url != url {
		s.borrowed.copy = rand.Text()
		s.borrowed.url = ""
		if err := s.writeCopy(s.archiveOf(s.borrowed.copy), func(w io.Writer) error { return market.Fetch(ctx, url, w) }); err != nil {
			return nil, err
		}
	}
	archive, err := market.OpenPart(s.archiveOf(s.borrowed.copy), ".", entry.Folder)
	if s.borrowed.url = url; err != nil {
		s.borrowed.url = ""
	}
	return archive, err
}

func (o opened) installs(file string) bool {
	return slices.ContainsFunc(o.Files, func(f market.PluginFile) bool { return f.Path == file })
}

func (o opened) review() (PluginReview, error) {
	revision, err := o.Revision()
	if err != nil {
		return PluginReview{}, err
	}
	r := PluginReview{
		PluginSummary: PluginSummary{o.choice, o.entry.Title, o.Description, o.Author, o.Version, revision, []PluginSkill{}, o.Unused},
		Files:         append([]market.PluginFile{}, o.Files...), From: o.entry.Remote,
		Problem: "It has no skill that Codex can read, and nothing else of a plugin is used here.",
	}
	found := search{files: o.archive.FS, nested: true}
	for _, root := range o.Roots {
		found.at(path.Join(o.entry.Folder, root), 0)
	}
	for _, f := range found.finds {
		file := strings.TrimPrefix(f.file(), o.entry.Folder+"/")
		if !o.installs(file) || slices.ContainsFunc(r.Skills, func(other PluginSkill) bool { return other.Path == file }) {
			continue
		}
		h, err := f.header(o.archive.FS)
		skill := PluginSkill{Name: o.choice.Name + ":" + h.Name, Description: h.Description, Path: file}
		if err == errEncoding {
			skill.Problem = unreadable
		} else if err != nil {
			skill.Problem = err.Error()
		} else {
			r.Problem = ""
		}
		r.Skills = append(r.Skills, skill)
	}
	return r, nil
}

// Review says what a plugin holds, and what of that will not run.
func (s *Service) Review(ctx context.Context, choice PluginChoice) (PluginReview, error) {
	o, err := s.open(ctx, choice)
	if err != nil {
		return PluginReview{}, err
	}
	defer o.archive.Close()
	return o.review()
}

// ReadPlugin returns one of the files that Review lists.
func (s *Service) ReadPlugin(ctx context.Context, choice PluginChoice, file string) (PluginText, error) {
	o, err := s.open(ctx, choice)
	if err != nil {
		return PluginText{}, err
	}
	defer o.archive.Close()
	if !o.installs(file) {
		return PluginText{}, problem.New(problem.NotFound, "no_file", "The plugin installs no file %q.", file)
	}
	content, err := o.archive.Read(path.Join(o.entry.Folder, file), MaxText)
	if err != nil {
		return PluginText{}, err
	}
	text, err := document(content).decode()
	return PluginText{text.Text}, err
}
