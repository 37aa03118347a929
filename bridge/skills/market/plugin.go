package market

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/problem"
)

const (
	maxPlugin      = 64 << 20
	maxPluginFiles = 5000
	maxParts       = 200
)

// A Plugin is what an entry turns out to hold. Its paths are below the entry's folder.
type Plugin struct {
	Description, Author, Version string
	Roots                        []string // where its skills are
	Files                        []PluginFile
	Unused                       []PluginPart

	files fs.FS
}

// A PluginFile is one that is installed.
type PluginFile struct {
	Path string `json:"path"`
	Size int64  `json:"size"`

	mode fs.FileMode
}

// A PluginPart is something of a plugin's that never takes effect.
type PluginPart struct {
	Kind PartKind `json:"kind"`
	Name string   `json:"name"`
}

// PartKind sorts what a plugin may bring besides skills.
type PartKind string

// Values lists the kinds.
func (PartKind) Values() []PartKind {
	return []PartKind{"mcpServer", "hook", "app", "command", "agent", "link"}
}

// settings are the files through which Codex would start or connect to something, by manifest field.
var settings = []struct {
	kind  PartKind
	field string
	files []string
}{
	{"mcpServer", "mcpServers", []string{".mcp.json", "mcp.json"}},
	{"hook", "hooks", []string{"hooks/hooks.json", "hooks.json"}},
	{"app", "apps", []string{".app.json"}},
}

// withheld matches what is never installed: those files, manifests, and git's own.
var withheld = regexp.MustCompile(`^(hooks|(hooks|mcp|plugin)\.json)$|(^|/)\.(\w+-plugin|(mcp|app)\.json|git\w*)$`)

// Plugin looks into an entry whose folder is in this archive. The result is good while the archive is open.
func (a *Archive) Plugin(e Entry) (*Plugin, error) {
	manifest, err := a.manifest(e.Folder)
	if err != nil {
		return nil, err
	}
	p := &Plugin{
		Version: cmp.Or(line(manifest, 40, "version"), e.Version), Unused: []PluginPart{},
		Description: cmp.Or(line(manifest, 4000, "interface.longDescription", "description"), e.Description),
		Author:      line(manifest, 100, "interface.developerName", "author.name", "author"),
	}
	declared := func(field string) []gjson.Result {
		values := slices.Concat(gjson.GetBytes(e.Declared, field).Array(), manifest.Get(field).Array())
		return values[:min(len(values), maxParts)]
	}
	for _, root := range declared("skills") {
		if folder := path.Clean(strings.TrimSuffix(root.Str, SkillFile)); root.Str != "" && fs.ValidPath(folder) && !slices.Contains(p.Roots, folder) {
			p.Roots = append(p.Roots, folder)
		}
	}
	if _, err := fs.Stat(a.FS, path.Join(e.Folder, SkillFile)); p.Roots == nil && err == nil {
		p.Roots = []string{"."}
	} else if p.Roots == nil {
		p.Roots = []string{"skills"}
	}
	for _, s := range settings {
		usual, _ := a.document(e.Folder, s.files, maxManifest) // one that cannot be read is withheld all the same
		for _, value := range append(declared(s.field), usual) {
			if value.Str != "" {
				value, _ = a.document(e.Folder, []string{value.Str}, maxManifest)
			}
			if inner := value.Get(s.field); inner.Exists() {
				value = inner
			}
			for name := range value.ForEach {
				p.note(s.kind, name.Str)
			}
		}
	}
	if p.files, err = fs.Sub(a.FS, e.Folder); err != nil {
		return nil, err
	}
	return p, damaged(p.list())
}

func (p *Plugin) note(kind PartKind, name string) {
	if part := (PluginPart{kind, fmt.Sprintf("%.200s", name)}); name != "" && len(p.Unused) < maxParts && !slices.Contains(p.Unused, part) {
		p.Unused = append(p.Unused, part)
	}
}

func (p *Plugin) list() error {
	var size int64
	return fs.WalkDir(p.files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && withheld.MatchString(name):
			return fs.SkipDir
		case entry.IsDir() || withheld.MatchString(name):
			return nil
		case !entry.Type().IsRegular():
			p.note("link", name)
			return nil
		}
		if kind := map[string]PartKind{"commands": "command", "agents": "agent"}[path.Dir(name)]; kind != "" && path.Ext(name) == ".md" {
			p.note(kind, strings.TrimSuffix(entry.Name(), ".md"))
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		p.Files = append(p.Files, PluginFile{name, info.Size(), 0o644 | info.Mode()&0o111})
		if size += info.Size(); size > maxPlugin || len(p.Files) > maxPluginFiles {
			return problem.New(problem.TooLarge, "too_large", "A plugin may hold %d files and %d MiB, and this one holds more.", maxPluginFiles, maxPlugin>>20)
		}
		return nil
	})
}

// read visits the content of each file that is installed.
func (p *Plugin) read(visit func(PluginFile, io.Reader) error) error {
	for _, f := range p.Files {
		content, err := p.files.Open(f.Path)
		if err == nil {
			err = visit(f, content)
			content.Close()
		}
		if err != nil {
			return damaged(err)
		}
	}
	return nil
}

// Revision is the SHA-256 of all that a review shows and an install writes.
func (p *Plugin) Revision() (string, error) {
	hash, buffer := sha256.New(), make([]byte, 32<<10)
	json.NewEncoder(hash).Encode(p)
	err := p.read(func(f PluginFile, content io.Reader) error {
		fmt.Fprintf(hash, "%q %o %d\n", f.Path, uint32(f.mode), f.Size) // the zip's reader holds the content to that size
		_, err := io.CopyBuffer(hash, content, buffer)
		return err
	})
	return hex.EncodeToString(hash.Sum(nil)), err
}

// Unpack writes the files into a new folder, durably, with a manifest that holds
// nothing but the name: from that, Codex calls the skills name:skill.
func (p *Plugin) Unpack(into *os.Root, name string) error {
	if err := p.read(func(f PluginFile, content io.Reader) error { return create(into, f.Path, f.mode, content) }); err != nil {
		return err
	}
	return create(into, manifests[0], 0o644, strings.NewReader(fmt.Sprintf(`{"name":%q}`, name)))
}

func create(root *os.Root, name string, mode fs.FileMode, content io.Reader) error {
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	return file.Sync()
}
