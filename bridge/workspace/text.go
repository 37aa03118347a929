package workspace

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"

	"codexbridge/bridge/problem"
)

// MaxText is the size of the largest file that is shown and edited as text.
const MaxText = 512 << 10

var (
	errLongText = problem.New(problem.TooLarge, "too_large", "Text is shown and edited up to %d KiB.", MaxText>>10)
	errChanged  = problem.New(problem.Conflict, "changed", "The file has changed since it was opened, so it was not saved.")
)

// FileText is a file as an editor holds it.
type FileText struct {
	Text     string `json:"text" jsonschema:"with no byte order mark, and every line end as a line feed"`
	Version  string `json:"version" jsonschema:"changes whenever the file does"`
	Encoding string `json:"encoding" jsonschema:"such as UTF-8, UTF-16 or Windows-1250"`
}

// FileEdit is a new text for the version that was read.
type FileEdit struct {
	Text     string `json:"text"`
	Version  string `json:"version"`
	Encoding string `json:"encoding,omitempty" jsonschema:"the encoding in which the file was read; by default UTF-8 or the workspace's"`
}

// ReadText reads a file as text. See ResolveEncoding for an empty encodingLabel.
func (r *Root) ReadText(name, encodingLabel string) (FileText, error) {
	content, err := r.readSmall(name)
	if err != nil {
		return FileText{}, err
	}
	encodingLabel, err = r.folders.ResolveEncoding(r.name, content, encodingLabel)
	if err != nil {
		return FileText{}, err
	}
	return DecodeAs(content, encodingLabel)
}

// Decode reads a file's bytes as UTF-8, or by their byte order mark.
func Decode(content []byte) (FileText, error) { return DecodeAs(content, "") }

// DecodeAs reads a file's bytes by their byte order mark, or without one as encodingLabel.
func DecodeAs(content []byte, encodingLabel string) (FileText, error) {
	text, used, err := decodeText(content, encodingLabel)
	return FileText{lineFeeds.Replace(text), versionOf(content), used.name}, err
}

// Applied returns a file's bytes after the edit, with the encoding, the byte order mark and the line
// ends that they had. A text that is already so is no conflict, since its reply may have been lost.
func (edit FileEdit) Applied(old []byte) ([]byte, error) {
	text := lineFeeds.Replace(edit.Text)
	switch was, used, err := decodeText(old, edit.Encoding); {
	case err == nil && text == lineFeeds.Replace(was):
		return old, nil
	case versionOf(old) != edit.Version:
		return nil, errChanged
	case err != nil:
		return nil, err
	default:
		return used.encodeText(keepLineEnds(was, text))
	}
}

func (r *Root) readSmall(name string) ([]byte, error) {
	file, _, err := r.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, MaxText+1))
	if len(content) > MaxText {
		return nil, errLongText
	}
	return content, err
}

func versionOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:16])
}

// SaveText applies an edit to a file that is still as it was read.
func (r *Root) SaveText(name string, edit FileEdit) (FileText, error) {
	current := func() ([]byte, error) {
		if info, err := r.Lstat(name); err == nil && !info.Mode().IsRegular() {
			return nil, regular(name, info) // saving would put a file in a link's place
		}
		content, err := r.readSmall(name)
		if errors.Is(err, fs.ErrNotExist) || err == errLongText {
			err = errChanged
		}
		return content, err
	}
	old, err := current()
	if err != nil {
		return FileText{}, err
	}
	edit.Encoding, err = r.folders.ResolveEncoding(r.name, old, edit.Encoding)
	if err != nil {
		return FileText{}, err
	}
	content, err := edit.Applied(old)
	switch {
	case err != nil || bytes.Equal(content, old):
	case len(content) > MaxText:
		err = errLongText
	default:
		err = r.write(name, name, bytes.NewReader(content), 0, func(d *draft) error {
			if now, err := current(); err != nil {
				return err
			} else if !bytes.Equal(now, old) {
				return errChanged
			}
			return r.edited(r.land(name, 0, d.place), name)
		})
	}
	if err != nil {
		return FileText{}, err
	}
	return DecodeAs(content, edit.Encoding)
}
