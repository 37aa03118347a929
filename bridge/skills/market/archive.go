// Package market reads plugin marketplaces, in Codex's format and in the
// others that Codex accepts. A marketplace is kept as one zip and never
// unpacked as a whole. Nothing in it is trusted, and nothing in it is run.
package market

import (
	"archive/zip"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"codexbridge/bridge/direct"
	"codexbridge/bridge/problem"
)

const (
	maxUnpacked = 512 << 20
	maxEntries  = 100_000 // files and folders
	maxPath     = 1024
	// maxDirectory bounds a zip's table of contents, which the library reads whole.
	maxDirectory = 24 << 20
)

var (
	errUnpacked = problem.New(problem.TooLarge, "too_large", "A marketplace may hold %d MiB when unpacked, and this one holds more.", maxUnpacked>>20)
	errEntries  = problem.New(problem.TooLarge, "too_large", "A marketplace may hold %d files and folders, and this one holds more.", maxEntries)
)

// A tally keeps an archive within the limits.
type tally struct {
	files int
	bytes uint64
}

func (t *tally) admit(name string, size uint64) error {
	if len(name) > maxPath || !fs.ValidPath(strings.TrimPrefix(strings.TrimSuffix(name, "/"), "./")) || strings.ContainsAny(name, "\\\x00") {
		return problem.New(problem.Invalid, "bad_archive", "The archive holds the unsafe path %.200q, so none of it is used.", name)
	}
	if t.files++; t.files > maxEntries {
		return errEntries
	}
	if t.bytes += min(size, maxUnpacked+1); t.bytes > maxUnpacked {
		return errUnpacked
	}
	return nil
}

// An Archive is an open copy of a marketplace or a repository.
type Archive struct {
	fs.FS
	file    *os.File
	large   bool
	top     string
	folders map[string]summary // by path in the zip
}

// A summary covers all below a folder.
type summary struct {
	sum    uint64 // differs when a file does
	skills int
}

// Open opens a zip at a folder in it. A single folder around everything, as
// repository hosts add, does not count.
func Open(name, folder string) (*Archive, error) { return OpenPart(name, folder, ".") }

// OpenPart is Open for one plugin's folder, below that folder. All else is left out, which spares indexing it.
func OpenPart(name, folder, part string) (*Archive, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	a := &Archive{file: file, folders: map[string]summary{}}
	if err := a.read(folder, part); err != nil {
		file.Close()
		return nil, damaged(err)
	}
	return a, nil
}

// Close gives the memory back too: a large table of contents is several times the idle heap.
func (a *Archive) Close() error {
	if a.large {
		direct.ShedSoon()
	}
	return a.file.Close()
}

func (a *Archive) read(folder, part string) error {
	info, err := a.file.Stat()
	if err != nil {
		return err
	}
	source := &rationed{a.file, maxDirectory}
	files, err := zip.NewReader(source, info.Size())
	if err != nil {
		return err
	}
	source.left = 1 << 62
	var count tally
	for _, f := range files.File {
		if err := count.admit(f.Name, f.UncompressedSize64); err != nil {
			return err
		}
	}
	a.top, a.large = path.Join(wrapper(files.File), folder), count.files > 1000
	if part = path.Join(a.top, part); part != "." {
		files.File = slices.DeleteFunc(files.File, func(f *zip.File) bool {
			rest, found := strings.CutPrefix(path.Clean(f.Name), part)
			return !found || !strings.HasPrefix(rest, "/")
		})
	}
	for _, f := range files.File {
		if a.summarise(f); count.files+len(a.folders) > maxEntries {
			return errEntries
		}
	}
	a.FS, err = fs.Sub(files, a.top)
	return err
}

// wrapper returns the one folder that holds all else, or "." if there is none.
func wrapper(files []*zip.File) string {
	only := "."
	for _, f := range files {
		switch top, _, nested := strings.Cut(strings.TrimPrefix(f.Name, "./"), "/"); {
		case top == "" || top == "." || top == "__MACOSX":
		case !nested && !f.Mode().IsDir() || top[0] == '.' || only != "." && top != only:
			return "."
		default:
			only = top
		}
	}
	return only
}

func (a *Archive) summarise(f *zip.File) {
	name := path.Clean(f.Name)
	_, lasting, _ := strings.Cut(name, "/") // the top folder is named after the commit
	hash := fnv.New64a()
	fmt.Fprint(hash, lasting, f.CRC32, f.UncompressedSize64, f.Mode()&(fs.ModeType|0o100))
	for folder := name; folder != "."; {
		folder = path.Dir(folder)
		s := a.folders[folder]
		if s.sum += hash.Sum64(); path.Base(name) == SkillFile {
			s.skills++
		}
		a.folders[folder] = s
	}
}

// Read returns a regular file, or an error if it is anything else or larger than limit.
func (a *Archive) Read(name string, limit int64) ([]byte, error) {
	switch info, err := fs.Stat(a.FS, name); {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid):
		return nil, fs.ErrNotExist
	case err != nil:
		return nil, damaged(err)
	case !info.Mode().IsRegular():
		return nil, problem.New(problem.Invalid, "not_a_file", "%q is a link or a folder, not an ordinary file.", name)
	case info.Size() > limit:
		return nil, problem.New(problem.TooLarge, "too_large", "%q is larger than the limit of %d KiB.", name, limit>>10)
	}
	content, err := fs.ReadFile(a.FS, name)
	return content, damaged(err)
}

// rationed fails once it has been asked for too much.
type rationed struct {
	io.ReaderAt
	left int64
}

func (r *rationed) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= int64(len(p)); r.left < 0 {
		return 0, errEntries
	}
	return r.ReaderAt.ReadAt(p, offset)
}

// damaged blames the archive, unless the error is the system's or already fit to show.
func damaged(err error) error {
	if err == nil || errors.As(err, new(*problem.Problem)) || errors.As(err, new(syscall.Errno)) {
		return err
	}
	return problem.New(problem.Invalid, "bad_archive", "The archive is damaged: %v.", err)
}
