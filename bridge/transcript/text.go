package transcript

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

// previewSize is how much of an output or a diff an item holds. The whole is a file.
const previewSize = 16 << 10

// preview returns the end of a long output or the start of a long diff or result.
// Messages are never cut.
func preview(kind ItemKind, text string) string {
	switch {
	case len(text) <= previewSize:
		return text
	case kind == Command:
		return lastLines(text)
	case kind == Patch, kind == Tool:
		head := text[:previewSize]
		if i := strings.LastIndexByte(head, '\n'); i >= 0 {
			return head[:i+1]
		}
		return strings.ToValidUTF8(head, "")
	}
	return text
}

// lastLines returns the last previewSize bytes, from a line's start if one is near.
func lastLines(text string) string {
	if len(text) <= previewSize {
		return text
	}
	tail := text[len(text)-previewSize:]
	if i := strings.IndexByte(tail[:1024], '\n'); i >= 0 {
		return tail[i+1:]
	}
	return strings.ToValidUTF8(tail, "")
}

func (s *Store) textPath(chat string, seq int) string {
	return filepath.Join(s.files, chat, strconv.Itoa(seq))
}

// spill moves a long text to its file and leaves the preview in the item.
func (s *Store) spill(chat string, item *Item) error {
	whole := item.Text
	if item.Text = preview(item.Kind, whole); len(item.Text) == len(whole) {
		return nil
	}
	item.FullSize = len(whole)
	return store.WriteFile(s.textPath(chat, item.Seq), strings.NewReader(whole))
}

// Text returns the whole text of an item, or all that is known of a running one.
func (s *Store) Text(id string, seq int) (io.ReadCloser, error) {
	page, err := s.Items(id, max(seq+1, 1))
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(page.Items, func(item Item) bool { return item.Seq == seq })
	if i < 0 {
		return nil, problem.New(problem.NotFound, "not_found", "The chat has no such item.")
	}
	return s.text(id, page.Items[i])
}

func (s *Store) text(chat string, item Item) (io.ReadCloser, error) {
	if item.FullSize == 0 || item.Status == Running {
		return io.NopCloser(strings.NewReader(item.Text)), nil
	}
	return os.Open(s.textPath(chat, item.Seq))
}
