package codex

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Locate returns the real path of the Codex binary: the one named, or else
// the pinned one that is installed beside this program.
func Locate(named string) (string, error) {
	if named != "" {
		path, err := filepath.Abs(named)
		if err == nil {
			path, err = RealPath(path)
		}
		if err != nil {
			return "", fmt.Errorf("find Codex: %w", err)
		}
		if filepath.Base(path) != "codex.js" {
			return path, nil
		}
		// npm's command is a script; the binary is in a package nested in or beside its own.
		return first(filepath.Join(path, "../../.."), "codex/node_modules/@openai/"+npmBinary, npmBinary)
	}
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	return first(filepath.Dir(filepath.Dir(program)), "lib/codex/bin/codex", "addon/codex/node_modules/@openai/"+npmBinary)
}

// RealPath resolves a path that will stand in Codex's configuration.
func RealPath(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if i := strings.IndexAny(path, "*?[]"); i >= 0 {
		return "", fmt.Errorf("the path %s holds %q, which Codex would read as a pattern: choose another folder", path, path[i])
	}
	return path, err
}

const npmBinary = "codex-linux-*/vendor/*/bin/codex"

func first(dir string, patterns ...string) (string, error) {
	for _, pattern := range patterns {
		if found, _ := fs.Glob(os.DirFS(dir), pattern); len(found) > 0 {
			return RealPath(filepath.Join(dir, found[0]))
		}
	}
	return "", fmt.Errorf("found no Codex under %s: run `make build`, or name the binary with --codex", dir)
}

// installation is what a sandbox must see for Codex to run itself inside it:
// the whole package, or nothing but the binary where that stands alone.
func installation(binary string) string {
	pkg := filepath.Dir(filepath.Dir(binary))
	if _, err := os.Stat(filepath.Join(pkg, "codex-resources")); err != nil {
		return binary
	}
	return pkg
}
