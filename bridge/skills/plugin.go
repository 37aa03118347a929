package skills

import (
	"cmp"
	"context"
	"crypto/rand"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/store"
)

// pluginsFolder is in Codex's folder of skills, which commands may read. Since
// it is hidden, Codex looks only into those parts of it that it is told of.
const pluginsFolder = "skills/.plugins"

// An InstalledPlugin stays as it was reviewed, whatever becomes of its marketplace.
type InstalledPlugin struct {
	PluginSummary
	Enabled  bool `json:"enabled"`
	Outdated bool `json:"outdated" jsonschema:"the marketplace now holds something else under its name"`
}

// Plugins are what has been installed and added.
type Plugins struct {
	Installed    []InstalledPlugin `json:"installed"`
	Marketplaces []Marketplace     `json:"marketplaces"`
}

// An install is written once its files are on disk.
type install struct {
	InstalledPlugin
	Folder string   `json:"folder"` // in pluginsFolder
	Roots  []string `json:"roots"`  // in that
	Stamp  string   `json:"stamp"`  // of its entry in the catalogue
}

const installs = store.Bucket[install]("plugins")

// Plugins lists both by name.
func (s *Service) Plugins() (Plugins, error) {
	list := Plugins{[]InstalledPlugin{}, []Marketplace{}}
	plugins, err := all(s.DB, installs)
	known, stored := all(s.DB, marketplaces)
	if err = cmp.Or(err, stored); err != nil {
		return list, err
	}
	var names []string
	for _, p := range plugins {
		list.Installed, names = append(list.Installed, p.InstalledPlugin), append(names, p.Name)
	}
	for _, m := range known {
		entries, err := s.entries(m, names...)
		if m.Problem, err = cause(err); err != nil {
			return list, err
		}
		list.Marketplaces = append(list.Marketplaces, m.Marketplace)
		for i, p := range plugins {
			if e, listed := entries[p.Name]; listed && p.Marketplace == m.Name {
				list.Installed[i].Outdated = e.Stamp != p.Stamp && e.Problem == ""
			}
		}
	}
	return list, nil
}

// Install installs or updates a plugin. A revision, if given, must be the one that Review gives now.
func (s *Service) Install(ctx context.Context, choice PluginChoice, revision string) (InstalledPlugin, error) {
	o, err := s.open(ctx, choice)
	if err != nil {
		return InstalledPlugin{}, err
	}
	defer o.archive.Close()
	s.installing.Lock()
	defer s.installing.Unlock()
	r, err := o.review()
	if err != nil {
		return InstalledPlugin{}, err
	}
	var size int64
	for _, f := range r.Files {
		size += f.Size
	}
	switch old, err := get(s.DB, installs, r.Name); {
	case err != nil:
		return InstalledPlugin{}, err
	case revision != "" && revision != r.Revision:
		return InstalledPlugin{}, problem.New(problem.Conflict, "changed", "%s has changed since you looked at it. Review it again.", r.Title)
	case r.Problem != "":
		return InstalledPlugin{}, problem.New(problem.Conflict, "bad_plugin", "%s cannot be installed. %s", r.Title, r.Problem)
	case old.Name != "" && old.Marketplace != r.Marketplace:
		return InstalledPlugin{}, problem.New(problem.Conflict, "exists", "A plugin named %s is installed from %s. Remove that one first.", r.Name, old.Marketplace)
	case sandbox.DiskRoom(s.CodexHome) < size:
		return InstalledPlugin{}, problem.DiskFull
	}
	defer s.sweepPlugins()
	p := install{InstalledPlugin{PluginSummary: r.PluginSummary}, r.Name + "-" + rand.Text()[:6], o.Roots, o.entry.Stamp}
	if err := s.unpack(o, p.Folder); err != nil {
		return InstalledPlugin{}, err
	}
	err = s.changePlugins(func(tx store.Tx) error {
		old, found, err := installs.Get(tx, p.Name)
		p.Enabled = old.Enabled || !found
		return cmp.Or(err, installs.Put(tx, p.Name, p))
	})
	return p.InstalledPlugin, err
}

func (s *Service) unpack(o opened, folder string) error {
	home, err := os.OpenRoot(s.CodexHome)
	if err != nil {
		return err
	}
	defer home.Close()
	folder = path.Join(pluginsFolder, folder)
	if err := home.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	into, err := home.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer into.Close()
	if err := o.Unpack(into, o.choice.Name); err != nil {
		return err
	}
	return s.User.Own(filepath.Join(s.CodexHome, path.Dir(pluginsFolder)))
}

// sweepPlugins deletes the folders that no install refers to. The caller is installing.
func (s *Service) sweepPlugins() {
	plugins, err := all(s.DB, installs)
	home, unopened := os.OpenRoot(s.CodexHome)
	if err != nil || unopened != nil {
		return
	}
	defer home.Close()
	entries, _ := fs.ReadDir(home.FS(), pluginsFolder)
	for _, entry := range entries {
		if !slices.ContainsFunc(plugins, func(p install) bool { return p.Folder == entry.Name() }) {
			home.RemoveAll(path.Join(pluginsFolder, entry.Name()))
		}
	}
}

// SwitchPlugin offers a plugin's skills to Codex or withholds them.
func (s *Service) SwitchPlugin(name string, on bool) error {
	return s.changePlugin(name, func(tx store.Tx, p install) error {
		p.Enabled = on
		return installs.Put(tx, p.Name, p)
	})
}

// Uninstall removes a plugin and its files.
func (s *Service) Uninstall(name string) error {
	s.installing.Lock()
	defer s.installing.Unlock()
	defer s.sweepPlugins()
	return s.changePlugin(name, func(tx store.Tx, p install) error { return installs.Delete(tx, p.Name) })
}

func (s *Service) changePlugin(name string, write func(store.Tx, install) error) error {
	return s.changePlugins(func(tx store.Tx) error {
		p, found, err := installs.Get(tx, slug(name))
		if err != nil || !found {
			return cmp.Or[error](err, problem.New(problem.NotFound, "no_plugin", "No plugin named %q is installed.", name))
		}
		return write(tx, p)
	})
}

func (s *Service) changePlugins(write func(store.Tx) error) error {
	defer s.Changes.Note("skills") // for the composer's list
	return s.change("plugins", write)
}

// switches is the bucket of installs, with no more decoded than a turn needs.
const switches = store.Bucket[struct {
	Enabled bool
	Folder  string
	Roots   []string
}](installs)

func (s *Service) pluginRoots() (roots []string, err error) {
	plugins, err := all(s.DB, switches)
	for _, p := range plugins {
		for _, root := range p.Roots {
			if p.Enabled {
				roots = append(roots, filepath.Join(s.CodexHome, pluginsFolder, p.Folder, root))
			}
		}
	}
	return roots, err
}
