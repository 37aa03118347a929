// Package markettest makes marketplaces for tests and benchmarks.
package markettest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Link begins the content of a file that is to be a link. Its target follows.
const Link = "-> "

// Files are contents by path. One that begins with #! is executable.
type Files map[string]string

// Skill returns a SKILL.md.
func Skill(name, description, body string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n%s\n", name, description, body)
}

// Marketplace returns one whose plugins are in plugins/NAME, each with a skill named use.
func Marketplace(name string, plugins ...string) Files {
	files, entries := Files{}, []string{}
	for _, plugin := range plugins {
		entries = append(entries, fmt.Sprintf(`{"name":%q,"source":{"source":"local","path":"./plugins/%s"},"category":"Home"}`, plugin, plugin))
		files["plugins/"+plugin+"/.codex-plugin/plugin.json"] = fmt.Sprintf(`{"name":%q,"version":"1.0.0","description":"All about %s, for house and garden."}`, plugin, plugin)
		files["plugins/"+plugin+"/skills/use/SKILL.md"] = Skill("use", "When "+plugin+" comes up", "Steps of "+plugin+".")
	}
	files[".agents/plugins/marketplace.json"] = fmt.Sprintf(`{"name":%q,"plugins":[%s]}`, name, strings.Join(entries, ","))
	return files
}

// With returns a copy that has more files.
func (f Files) With(more Files) Files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func mode(content string) fs.FileMode {
	if strings.HasPrefix(content, Link) {
		return fs.ModeSymlink | 0o777
	} else if strings.HasPrefix(content, "#!") {
		return 0o755
	}
	return 0o644
}

// Write puts the files below dir.
func (f Files) Write(dir string) error {
	for name, content := range f {
		name = filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		if target, link := strings.CutPrefix(content, Link); err == nil && link {
			err = os.Symlink(target, name)
		} else if err == nil {
			err = os.WriteFile(name, []byte(content), mode(content))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Zip returns an archive in which each path has the prefix. Writing to memory cannot fail.
func (f Files) Zip(prefix string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		header := &zip.FileHeader{Name: prefix + name, Method: zip.Deflate}
		header.SetMode(mode(f[name]))
		file, _ := archive.CreateHeader(header)
		file.Write([]byte(strings.TrimPrefix(f[name], Link)))
	}
	archive.Close()
	return data.Bytes()
}

// Tar is Zip for a gzipped tar.
func (f Files) Tar(prefix string) []byte {
	var data bytes.Buffer
	packed := gzip.NewWriter(&data)
	archive := tar.NewWriter(packed)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if target, link := strings.CutPrefix(f[name], Link); link {
			archive.WriteHeader(&tar.Header{Name: prefix + name, Typeflag: tar.TypeSymlink, Linkname: target})
			continue
		}
		archive.WriteHeader(&tar.Header{Name: prefix + name, Mode: int64(mode(f[name])), Size: int64(len(f[name]))})
		archive.Write([]byte(f[name]))
	}
	archive.Close()
	packed.Close()
	return data.Bytes()
}
