package undo

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"io"
	"os"
	"slices"

	"codexbridge/bridge/store"
	"codexbridge/bridge/system"
)

// A pack holds saved contents end to end, so that any number of them cost one
// sync. Nothing in it ever moves: what is dropped becomes a hole.
type pack struct{ *os.File }

type extent struct {
	Offset int64 `json:"o"`
	Size   int64 `json:"n"`
}

func sumOf(content []byte) string {
	sum := sha256.Sum256(content)
	return base64.RawURLEncoding.EncodeToString(sum[:18])
}

// read returns a version's content, checked against its sum.
func (p pack) read(tx store.Tx, v version) ([]byte, error) {
	if v.Sum == "" {
		return nil, nil
	}
	at, _, err := blobs.Get(tx, v.Sum)
	if err != nil {
		return nil, err
	}
	content := make([]byte, at.Size)
	if _, err := p.ReadAt(content, at.Offset); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if sumOf(content) != v.Sum {
		return nil, errNotKept
	}
	return content, nil
}

// keepOnly wipes and frees all else.
func (p pack) keepOnly(live []extent) error {
	slices.SortFunc(live, func(a, b extent) int { return cmp.Compare(a.Offset, b.Offset) })
	end := int64(0)
	for _, at := range live {
		if at.Offset > end {
			if err := system.Wipe(p.File, end, at.Offset-end); err != nil {
				return err
			}
		}
		end = max(end, at.Offset+at.Size)
	}
	return p.Truncate(end)
}
