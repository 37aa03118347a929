// Package worker runs the MCP servers of the built-in catalogue, each in a
// sandbox with no network, workspace, sign-in or token. A package's files and
// its isolation are both checked before every launch.
package worker

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"codexbridge/bridge/sandbox"
)

// Limits says in words what a worker can reach.
const Limits = "No network, workspace, sign-in or token. It sees the system's programs, its own files and an empty temporary folder, and may use 512 MiB of memory."

// The files that addon/workers/install.sh adds to a package's folder.
const (
	manifestFile = "manifest.txt"
	sumsFile     = "SHA256SUMS"
)

// Catalogue is a folder with one folder, ID@REVISION, for each revision of each package.
type Catalogue struct {
	Dir     string
	Sandbox *sandbox.Sandbox
	// Prove returns why the cell does not confine, or nil.
	Prove func(context.Context, sandbox.Cell) error
}

// WorkerPackage is a server that can be added.
type WorkerPackage struct {
	ID          string           `json:"id"`
	Name        string           `json:"name"`
	Description string           `json:"description"`
	Revisions   []WorkerRevision `json:"revisions" jsonschema:"the newest first"`
}

// WorkerRevision is one fixed build of a package.
type WorkerRevision struct {
	ID      string `json:"id" jsonschema:"a whole number"`
	Source  string `json:"source"`
	Command string `json:"command"`
	Digest  string `json:"digest" jsonschema:"of the list of its files and their hashes; empty if that is missing"`
}

// Packages returns the catalogue by id. Where none is installed, it is empty.
func (c *Catalogue) Packages() ([]WorkerPackage, error) {
	folders, err := os.ReadDir(c.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the catalogue of workers: %w", err)
	}
	slices.SortFunc(folders, func(a, b os.DirEntry) int {
		idA, revisionA := parseName(a.Name())
		idB, revisionB := parseName(b.Name())
		return cmp.Or(strings.Compare(idA, idB), revisionB-revisionA)
	})
	packages := []WorkerPackage{}
	for _, folder := range folders {
		id, revision := parseName(folder.Name())
		if revision <= 0 {
			continue
		}
		dir := filepath.Join(c.Dir, folder.Name())
		manifest := readManifest(dir)
		if len(packages) == 0 || packages[len(packages)-1].ID != id {
			packages = append(packages, WorkerPackage{ID: id, Name: cmp.Or(manifest["name"], id), Description: manifest["description"]})
		}
		sums, _ := os.ReadFile(filepath.Join(dir, sumsFile)) // one damaged package must not hide the rest
		last := &packages[len(packages)-1]
		last.Revisions = append(last.Revisions, WorkerRevision{strconv.Itoa(revision), manifest["source"], manifest["command"], digestOf(sums)})
	}
	return packages, nil
}

func parseName(folder string) (id string, revision int) {
	id, number, _ := strings.Cut(folder, "@")
	revision, _ = strconv.Atoi(number)
	return id, revision
}

// readManifest returns the "# key: value" lines that a manifest begins with.
func readManifest(dir string) map[string]string {
	text, _ := os.ReadFile(filepath.Join(dir, manifestFile))
	values := map[string]string{}
	for line := range strings.Lines(string(text)) {
		comment, found := strings.CutPrefix(line, "#")
		if !found {
			break
		}
		key, value, _ := strings.Cut(comment, ":")
		values[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}
	return values
}

func digestOf(sums []byte) string {
	if len(sums) == 0 {
		return ""
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(sums))
}
