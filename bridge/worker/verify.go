package worker

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
)

// verify returns nil if dir holds exactly the files that sums lists, as sha256sum prints them.
func verify(ctx context.Context, dir string, sums []byte) error {
	listed := map[string]string{}
	for line := range strings.Lines(string(sums)) {
		sum, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "  ")
		listed[name] = sum
	}
	files, buffer := os.DirFS(dir), make([]byte, 64<<10)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		want, known := listed[name]
		switch {
		case err != nil || entry.IsDir() || name == sumsFile:
			return err
		case !known || !entry.Type().IsRegular():
			return fmt.Errorf("%s does not belong to it", name)
		}
		file, err := files.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		hash := sha256.New()
		if _, err := io.CopyBuffer(hash, struct{ io.Reader }{file}, buffer); err != nil { // a bare File would make its own buffer
			return err
		}
		if hex.EncodeToString(hash.Sum(nil)) != want {
			return fmt.Errorf("%s has been changed", name)
		}
		delete(listed, name)
		return ctx.Err()
	})
	if err == nil && len(listed) > 0 {
		err = fmt.Errorf("%d of its files are missing", len(listed))
	}
	return err
}
