// Package workertest makes catalogues for tests.
package workertest

import (
	"os"
	"os/exec"
	"path/filepath"
)

// Seal makes dir/name, such as echo@1, a package with these files and this
// command, the way that the installer finishes one. Python finds its modules.
func Seal(dir, name, command string, files map[string]string) error {
	dir = filepath.Join(dir, name)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	files["manifest.txt"] = "# name: " + name + "\n# source: a test\n# command: " + command + "\n"
	for file, content := range files {
		if err := os.WriteFile(filepath.Join(dir, file), []byte(content), 0o644); err != nil {
			return err
		}
	}
	seal := exec.Command("sh", "-ec", `rm -f SHA256SUMS; sums=$(find . -type f -printf '%P\0' | xargs -0 sha256sum); echo "$sums" >SHA256SUMS`)
	seal.Dir = dir
	return seal.Run()
}
