package workspace

import (
	"errors"
	"io"
	"io/fs"

	"codexbridge/bridge/system"
)

// CreateUnique is Write that never replaces a file. If name exists or is in reservedPaths,
// content is stored as "name (2)", "name (3)" and so on. It returns the path that it used.
func (r *Root) CreateUnique(name string, content io.Reader, reservedPaths map[string]bool) (string, error) {
	createdPath := name
	err := r.write(name, "", content, 0, func(d *draft) error {
		for suffix := 2; ; suffix++ {
			if !reservedPaths[createdPath] {
				if err := r.land(createdPath, system.NoReplace, d.place); !errors.Is(err, fs.ErrExist) {
					return err
				}
			}
			createdPath = numbered(name, suffix)
		}
	})
	return createdPath, err
}
