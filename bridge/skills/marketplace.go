package skills

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/skills/market"
	"codexbridge/bridge/store"
	"codexbridge/bridge/workspace"
)

const maxMarketplaces = 16

// A MarketplaceSource is an address, or else a folder in a workspace.
type MarketplaceSource struct {
	Address   string `json:"address,omitempty" jsonschema:"owner/name on GitHub, a repository's address, or a link to a zip or tar.gz"`
	Workspace string `json:"workspace,omitempty"`
	Folder    string `json:"folder,omitempty" jsonschema:"in that workspace; its top by default"`
}

// A Marketplace is a catalogue of plugins, as it was when it was last fetched.
type Marketplace struct {
	Name      string            `json:"name"`
	Title     string            `json:"title"`
	Source    MarketplaceSource `json:"source"`
	Plugins   int               `json:"plugins"`
	Skipped   int               `json:"skipped" jsonschema:"entries whose name is missing, unusable or repeated"`
	FetchedAt time.Time         `json:"fetchedAt"`
	Problem   string            `json:"problem,omitempty"`
}

// A copied marketplace has two files named after Copy: its archive and its index.
type copied struct {
	Marketplace
	Copy string `json:"copy"`
	Top  string `json:"top"` // its folder in the archive
}

const marketplaces = store.Bucket[copied]("marketplaces")

var errNoCopy = problem.New(problem.Conflict, "no_copy", "The copy of this marketplace is gone, as it is after a backup is restored. Refresh it.")

func (s *Service) archiveOf(copy string) string { return filepath.Join(s.Copies, copy+".zip") }
func (s *Service) indexOf(copy string) string   { return filepath.Join(s.Copies, copy+".index") }

func (s *Service) marketplace(name string) (copied, error) {
	m, err := get(s.DB, marketplaces, slug(name))
	if err == nil && m.Name == "" {
		err = problem.New(problem.NotFound, "no_marketplace", "There is no marketplace %q.", name)
	}
	return m, err
}

// AddMarketplace copies a marketplace. Adding the same source again refreshes it.
func (s *Service) AddMarketplace(ctx context.Context, source MarketplaceSource) (Marketplace, error) {
	return s.copyMarketplace(ctx, source, "")
}

// RefreshMarketplace copies it again. Installed plugins stay as they are.
func (s *Service) RefreshMarketplace(ctx context.Context, name string) (Marketplace, error) {
	m, err := s.marketplace(name)
	if err != nil {
		return Marketplace{}, err
	}
	return s.copyMarketplace(ctx, m.Source, m.Name)
}

// copyMarketplace keeps the name if one is given, whatever the catalogue now calls itself.
func (s *Service) copyMarketplace(ctx context.Context, source MarketplaceSource, name string) (Marketplace, error) {
	s.fetching.Lock()
	defer s.fetching.Unlock()
	defer s.sweepCopies()
	m := copied{Source: source, FetchedAt: time.Now().UTC(), Copy: rand.Text(), Top: "."}
	if err := s.writeCopy(s.archiveOf(m.Copy), func(w io.Writer) error { return s.pull(ctx, &m, w) }); err != nil {
		return Marketplace{}, err
	}
	archive, err := market.Open(s.archiveOf(m.Copy), m.Top)
	if err != nil {
		return Marketplace{}, err
	}
	defer archive.Close()
	catalogue, err := archive.Catalogue()
	if err != nil {
		return Marketplace{}, err
	}
	if m.Name, m.Title = cmp.Or(name, slug(catalogue.Name)), catalogue.Title; m.Name == "" {
		return Marketplace{}, problem.New(problem.Invalid, "bad_marketplace", "The marketplace's name %q must be of Latin letters, digits and hyphens.", catalogue.Name)
	}
	if err := s.writeCopy(s.indexOf(m.Copy), func(w io.Writer) (err error) {
		m.Plugins, err = writeIndex(w, catalogue.Entries)
		return err
	}); err != nil {
		return Marketplace{}, err
	}
	m.Skipped, s.borrowed.url = len(catalogue.Entries)-m.Plugins, ""
	return m.Marketplace, s.change("plugins", func(tx store.Tx) error {
		others, err := marketplaces.All(tx, "")
		switch i := slices.IndexFunc(others, func(other copied) bool { return other.Name == m.Name }); {
		case err != nil:
			return err
		case i >= 0 && !others[i].Source.same(m.Source):
			return problem.New(problem.Conflict, "exists", "A marketplace named %q has been added from somewhere else. Remove that one first.", m.Name)
		case i < 0 && len(others) >= maxMarketplaces:
			return problem.New(problem.Conflict, "too_many", "There can be %d marketplaces. Remove one first.", maxMarketplaces)
		}
		return marketplaces.Put(tx, m.Name, m)
	})
}

func (a MarketplaceSource) same(b MarketplaceSource) bool {
	here, _ := market.Locate(a.Address)
	there, _ := market.Locate(b.Address)
	return here == there && a.Workspace == b.Workspace && a.Folder == b.Folder
}

// pull writes the source as a zip, and tidies how m names it.
func (s *Service) pull(ctx context.Context, m *copied, to io.Writer) (err error) {
	source := &m.Source
	if source.Address = strings.TrimSpace(source.Address); (source.Address == "") == (source.Workspace == "" && source.Folder == "") {
		return problem.New(problem.Invalid, "bad_address", "Give either an address, or a folder in a workspace.")
	}
	if source.Address != "" {
		remote, err := market.Locate(source.Address)
		if err != nil {
			return err
		}
		m.Top = remote.Folder
		return market.Fetch(ctx, remote.URL, to)
	}
	if source.Workspace, err = s.Workspaces.Existing(source.Workspace); err != nil {
		return err
	}
	root, err := s.Workspaces.Open(source.Workspace)
	if err != nil {
		return err
	}
	defer root.Close()
	if source.Folder, err = workspace.Clean(strings.TrimPrefix(strings.TrimSpace(source.Folder), root.Dir()+"/")); err != nil {
		return err
	}
	return market.Pack(root, source.Folder, to)
}

// filling lets a function stand where store.WriteFile wants content.
type filling func(io.Writer) error

func (fill filling) WriteTo(w io.Writer) (int64, error) { return 0, fill(w) }

func (s *Service) writeCopy(path string, fill func(io.Writer) error) error {
	return store.WriteFile(path, filling(func(file io.Writer) error {
		buffer := bufio.NewWriterSize(sparing{file, s.Copies}, 256<<10)
		if err := fill(buffer); err != nil {
			return err
		}
		return buffer.Flush()
	}))
}

// sparing leaves the disk its reserve.
type sparing struct {
	io.Writer
	dir string
}

func (s sparing) Write(p []byte) (int, error) {
	if sandbox.DiskRoom(s.dir) < int64(len(p)) {
		return 0, problem.DiskFull
	}
	return s.Writer.Write(p)
}

// RemoveMarketplace forgets it. Its installed plugins stay.
func (s *Service) RemoveMarketplace(name string) error {
	m, err := s.marketplace(name)
	if err != nil {
		return err
	}
	s.fetching.Lock()
	defer s.fetching.Unlock()
	defer s.sweepCopies()
	s.borrowed.url = ""
	return s.change("plugins", func(tx store.Tx) error { return marketplaces.Delete(tx, m.Name) })
}

// sweepCopies deletes the files that nothing refers to, those of a crash included. The caller is fetching.
func (s *Service) sweepCopies() {
	known, err := all(s.DB, marketplaces)
	entries, _ := os.ReadDir(s.Copies)
	for _, entry := range entries {
		copy, _, _ := strings.Cut(entry.Name(), ".")
		if err == nil && (s.borrowed.url == "" || copy != s.borrowed.copy) && !slices.ContainsFunc(known, func(m copied) bool { return m.Copy == copy }) {
			os.Remove(filepath.Join(s.Copies, entry.Name()))
		}
	}
}

// moveMarketplaces follows a rename. After a deletion the copies stay, and only a refresh fails.
func moveMarketplaces(tx store.Tx, from, to string) error {
	if workspace.IsTrashKey(to) { // the source keeps a name that users know, and works again after a restore
		return nil
	}
	known, err := marketplaces.All(tx, "")
	for _, m := range known {
		if err == nil && to != "" && m.Source.Workspace == from {
			m.Source.Workspace = to
			err = marketplaces.Put(tx, m.Name, m)
		}
	}
	return err
}
