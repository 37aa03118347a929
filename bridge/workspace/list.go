package workspace

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"codexbridge/bridge/prose"
)

// FileKind says what a name stands for.
type FileKind string

const (
	File    FileKind = "file"
	Folder  FileKind = "folder"
	Link    FileKind = "link"
	Special FileKind = "special" // a pipe, socket or device
	Garbled FileKind = "garbled" // its name is not UTF-8, so JSON cannot spell it
)

// Values lists the kinds.
func (FileKind) Values() []FileKind { return []FileKind{File, Folder, Link, Special, Garbled} }

func kindOf(name string, mode fs.FileMode) FileKind {
	switch {
	case !utf8.ValidString(name):
		return Garbled
	case mode.IsRegular():
		return File
	case mode.IsDir():
		return Folder
	case mode&fs.ModeSymlink != 0:
		return Link
	}
	return Special
}

// FileEntry describes one thing in a workspace.
type FileEntry struct {
	Path     string    `json:"path" jsonschema:"from the workspace's top, which is a dot"`
	Kind     FileKind  `json:"kind"`
	Size     int64     `json:"size" jsonschema:"of a file, in bytes"`
	Modified time.Time `json:"modified"`
}

func entryOf(name string, mode fs.FileMode, size int64, modified time.Time) FileEntry {
	if !mode.IsRegular() {
		size = 0
	}
	if year := modified.UTC().Year(); year < 0 || year > 9999 { // which JSON cannot hold
		modified = time.Time{}
	}
	return FileEntry{name, kindOf(name, mode), size, modified.UTC()}
}

// entry is all zeros but for its path and kind if the thing has just gone.
func (n Node) entry() FileEntry {
	stat, _ := n.Stat()
	return entryOf(n.Path, n.Type, stat.Size, time.Unix(stat.Mtim.Unix()))
}

// FileListing is what is at a path, with a folder's first entries.
type FileListing struct {
	FileEntry
	Entries []FileEntry `json:"entries" jsonschema:"folders first, then by name"`
	Total   int         `json:"total" jsonschema:"how many entries the folder has"`
}

// List describes name, following links, with up to limit of a folder's entries.
// Only those are looked up, so a large folder costs little more than its names.
func (r *Root) List(name string, limit int) (FileListing, error) {
	info, err := r.root.Stat(name)
	if err != nil {
		return FileListing{}, explain(name, err)
	}
	listing := FileListing{FileEntry: entryOf(name, info.Mode(), info.Size(), info.ModTime()), Entries: []FileEntry{}}
	if !info.IsDir() {
		return listing, nil
	}
	dir, err := r.folder(name)
	if err != nil {
		return listing, err
	}
	defer dir.Close()
	entries, err := dir.entries()
	if name == "." {
		entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return dir.mountPoint(e.Name()) })
	}
	type keyed struct {
		key   string
		entry fs.DirEntry
	}
	sorted := make([]keyed, len(entries))
	for i, entry := range entries {
		sorted[i] = keyed{sortKey(entry), entry}
	}
	slices.SortFunc(sorted, func(a, b keyed) int { return strings.Compare(a.key, b.key) })
	for _, each := range sorted[:min(limit, len(sorted))] {
		listing.Entries = append(listing.Entries, Node{path.Join(name, each.entry.Name()), each.entry.Type(), dir}.entry())
	}
	listing.Total = len(entries)
	return listing, explain(name, err)
}

// mountPoint reports whether an entry at the top is an empty folder that the sandbox has made in order to protect its name.
func (d folder) mountPoint(name string) bool {
	if !slices.Contains(protected, name) {
		return false
	}
	child, err := d.child(name)
	if err != nil {
		return false
	}
	defer child.Close()
	names, _ := child.Readdirnames(1)
	return len(names) == 0
}

// sortKey puts folders first, ignores case and accents, and has 2 come before 10.
func sortKey(entry fs.DirEntry) string {
	key := append(make([]byte, 0, 128), 'f')
	if entry.IsDir() {
		key[0] = 'd'
	}
	for rest := prose.Fold(entry.Name()); rest != ""; {
		n := 0
		for n < len(rest) && '0' <= rest[n] && rest[n] <= '9' {
			n++
		}
		if n == 0 {
			key, rest = append(key, rest[0]), rest[1:]
			continue
		}
		number := strings.TrimLeft(rest[:n], "0")
		key, rest = append(append(key, '0', byte(len(number))), number...), rest[n:]
	}
	return string(append(append(key, 0), entry.Name()...))
}

const maxFound = 50

// Search returns the files and folders whose paths hold every word, whatever
// the case and accents. Those named for the last word come first, then the
// shallow. It does not look inside .git or node_modules.
func (r *Root) Search(ctx context.Context, query string) ([]FileEntry, error) {
	type match struct {
		rank int
		FileEntry
	}
	order := func(a, b match) int { return cmp.Or(cmp.Compare(a.rank, b.rank), strings.Compare(a.Path, b.Path)) }
	words := strings.Fields(prose.Fold(query))
	var best []match
	above := []string{""} // by depth, the folded paths of the folders that the walk is in
	err := r.Walk(".", func(node Node) error {
		if name := path.Base(node.Path); name == ".git" || name == "node_modules" || name == node.Path && node.in.mountPoint(name) {
			return fs.SkipDir
		}
		if node.Type.IsDir() && ctx.Err() != nil {
			return ctx.Err()
		}
		depth := strings.Count(node.Path, "/")
		folded := above[depth] + prose.Fold(path.Base(node.Path))
		if node.Type.IsDir() {
			above = append(above[:depth+1], folded+"/")
		}
		rank, fits := rankOf(folded, words)
		if kind := kindOf(node.Path, node.Type); !fits || kind == Special || kind == Garbled {
			return nil
		}
		if at, _ := slices.BinarySearchFunc(best, match{rank, FileEntry{Path: node.Path}}, order); at < maxFound {
			best = slices.Insert(best[:min(len(best), maxFound-1)], at, match{rank, node.entry()})
		}
		return nil
	})
	found := make([]FileEntry, len(best))
	for i, each := range best {
		found[i] = each.FileEntry
	}
	return found, err
}

func rankOf(name string, words []string) (rank int, fits bool) {
	last := ""
	for _, last = range words {
		if !strings.Contains(name, last) {
			return 0, false
		}
	}
	if base := path.Base(name); !strings.Contains(base, last) {
		rank = 4
	} else if !strings.HasPrefix(base, last) {
		rank = 2
	}
	if strings.HasPrefix(name, ".") {
		rank++
	}
	return rank*maxPath + strings.Count(name, "/"), true
}
