package market

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/prose"
)

const (
	// SkillFile is the file that makes a folder a skill.
	SkillFile = "SKILL.md"

	maxPlugins   = 20_000
	maxCatalogue = 16 << 20
	maxManifest  = 256 << 10
)

// Where a marketplace and a plugin describe themselves, in Codex's order.
var (
	catalogues = []string{".agents/plugins/marketplace.json", ".claude-plugin/marketplace.json", ".cursor-plugin/marketplace.json"}
	manifests  = []string{".codex-plugin/plugin.json", ".claude-plugin/plugin.json", ".cursor-plugin/plugin.json", "plugin.json"}

	errNoCatalogue = problem.New(problem.Invalid, "no_marketplace", "That holds no marketplace: there is no %s in it.", catalogues[0])
)

// A Catalogue is what a marketplace offers.
type Catalogue struct {
	Name, Title string
	Entries     []Entry
}

// An Entry is one plugin of a catalogue. Its texts are single lines of bounded length.
type Entry struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	Category    string `json:"category,omitempty"`
	Version     string `json:"version,omitempty"`
	Skills      int    `json:"skills,omitempty"`  // unknown if it is remote
	Problem     string `json:"problem,omitempty"` // why it cannot be installed
	Stamp       string `json:"stamp,omitempty"`   // differs when the plugin does

	Folder   string          `json:"folder,omitempty"`
	Remote   string          `json:"remote,omitempty"`   // the URL of the archive that holds Folder, if that is another
	Declared json.RawMessage `json:"declared,omitempty"` // the parts that the catalogue names in place of a manifest
}

// Catalogue reads the marketplace. A repository that is a single plugin counts as one.
func (a *Archive) Catalogue() (Catalogue, error) {
	listing, err := a.document(".", catalogues, maxCatalogue)
	if err == nil && !listing.Exists() {
		if listing, err = a.document(".", manifests, maxManifest); err == nil && !listing.Exists() {
			err = errNoCatalogue
		}
		listing = gjson.Parse(fmt.Sprintf(`{"name":%s,"plugins":[{"name":%[1]s,"source":"."}]}`, cmp.Or(listing.Get("name").Raw, `""`)))
	}
	if err != nil {
		return Catalogue{}, err
	}
	c := Catalogue{Name: line(listing, 64, "name"), Title: line(listing, 100, "interface.displayName", "name")}
	plugins := listing.Get("plugins")
	if c.Name == "" || !plugins.IsArray() {
		return c, problem.New(problem.Invalid, "bad_marketplace", "The marketplace's file must give a name and a list of plugins.")
	}
	base, seen := listing.Get("metadata.pluginRoot").Str, map[string]Entry{}
	for _, listed := range plugins.ForEach {
		if len(c.Entries) == maxPlugins {
			return c, problem.New(problem.TooLarge, "too_large", "A marketplace may list %d plugins, and this one lists more.", maxPlugins)
		}
		c.Entries = append(c.Entries, a.entry(listed, base, seen))
	}
	return c, nil
}

// entry keeps what it has read of each folder in seen, since many entries may share one.
func (a *Archive) entry(listed gjson.Result, base string, seen map[string]Entry) Entry {
	e := describe(listed)
	if declared := listed.Get("{skills,mcpServers,hooks,apps}").Raw; declared != "{}" && len(declared) <= maxManifest/8 {
		e.Declared = json.RawMessage(declared)
	}
	err := e.locate(listed.Get("source"), base)
	switch {
	case listed.Get("policy.installation").Str == "NOT_AVAILABLE":
		e.Problem = "Its marketplace says that it is not available."
	case err != nil:
		e.Problem = err.Error()
	case e.Remote != "":
		e.Stamp = stamp(e.Remote, e.Folder, e.Version, e.Declared)
	default:
		own, known := seen[e.Folder]
		if !known {
			manifest, err := a.manifest(e.Folder)
			if own = describe(manifest); err != nil {
				own.Problem = err.Error()
			}
			seen[e.Folder] = own
		}
		e.Title, e.Description = cmp.Or(e.Title, own.Title), cmp.Or(e.Description, own.Description)
		e.Category, e.Version, e.Problem = cmp.Or(e.Category, own.Category), cmp.Or(own.Version, e.Version), own.Problem
		held := a.folders[path.Join(a.top, e.Folder)]
		e.Skills, e.Stamp = held.skills, stamp(held.sum, e.Declared)
		if named := listed.Get("skills"); named.IsArray() && e.Folder == "." { // one of several that share the repository
			e.Skills = min(e.Skills, len(named.Array()))
		}
	}
	e.Title = cmp.Or(e.Title, e.Name)
	return e
}

func describe(d gjson.Result) Entry {
	return Entry{
		Name: line(d, 64, "name"), Title: line(d, 100, "interface.displayName", "displayName"), Version: line(d, 40, "version"),
		Description: line(d, 400, "interface.shortDescription", "description"), Category: line(d, 40, "category", "interface.category"),
	}
}

// locate reads an entry's source: a path, or an object that names a path or a repository.
func (e *Entry) locate(source gjson.Result, base string) error {
	kind, folder := source.Get("source").Str, cmp.Or(source.Str, source.Get("path").Str)
	switch kind {
	case "", "local":
		if folder == "" {
			return problem.New(problem.Invalid, "bad_plugin", "Its marketplace does not say where it is.")
		} else if folder[0] != '.' && folder[0] != '/' {
			folder = path.Join(base, folder)
		}
	case "url", "git", "git-subdir", "github":
		address := strings.TrimSpace(cmp.Or(source.Get("url").Str, source.Get("repo").Str))
		if relative := strings.ReplaceAll(address, `\`, "/"); isRelativePath(relative) {
			folder = path.Join(relative, folder) // from the marketplace's root, as in Codex
			break
		}
		remote, err := locate(address, cmp.Or(source.Get("sha").Str, source.Get("ref").Str))
		if err != nil {
			return err
		}
		e.Remote, folder = remote.URL, path.Join(remote.Folder, folder)
	default:
		return problem.New(problem.Invalid, "bad_plugin", "It comes from a source of the kind %.40q, which Codex Bridge does not fetch.", kind)
	}
	if folder = path.Clean(folder); !fs.ValidPath(folder) || len(folder) > maxPath {
		return problem.New(problem.Invalid, "bad_plugin", "Its folder %.200q lies outside its repository.", folder)
	}
	e.Folder = folder
	return nil
}

// isRelativePath reports whether the first segment of address is "." or "..".
func isRelativePath(address string) bool {
	firstSegment, _, _ := strings.Cut(address, "/")
	return firstSegment == "." || firstSegment == ".."
}

// stamp tells of an update from the table of contents alone. An author could make two
// alike, so it is Plugin.Revision that ties an install to its review.
func stamp(parts ...any) string {
	hash := fnv.New64a()
	json.NewEncoder(hash).Encode(parts)
	return fmt.Sprintf("%016x", hash.Sum64())
}

// manifest returns a plugin's own description, which it need not have.
func (a *Archive) manifest(folder string) (gjson.Result, error) {
	if _, there := a.folders[path.Join(a.top, folder)]; !there {
		return gjson.Result{}, problem.New(problem.Invalid, "bad_plugin", "Its folder %q is missing, or is a link.", folder)
	}
	return a.document(folder, manifests, maxManifest)
}

// document returns the first of these JSON files that is there, if any.
func (a *Archive) document(folder string, names []string, limit int64) (gjson.Result, error) {
	for _, name := range names {
		name = path.Join(folder, name)
		content, err := a.Read(name, limit)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return gjson.Result{}, err
		}
		content = bytes.TrimPrefix(content, []byte("\ufeff"))
		if err := json.Unmarshal(content, new(struct{})); err != nil {
			return gjson.Result{}, problem.New(problem.Invalid, "bad_marketplace", "%s is not a JSON object: %v.", name, err)
		}
		return gjson.ParseBytes(content), nil
	}
	return gjson.Result{}, nil
}

// line returns the first of the fields that holds text, as one line of at most limit characters.
func line(d gjson.Result, limit int, fields ...string) string {
	for _, field := range fields {
		if text := prose.OneLine(fmt.Sprintf("%.*s", limit, d.Get(field).Str)); text != "" {
			return text
		}
	}
	return ""
}
