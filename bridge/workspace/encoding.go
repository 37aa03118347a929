package workspace

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

// textEncodings holds, by workspace, the encoding chosen for files that are not UTF-8 and have no byte order mark.
const textEncodings = store.Bucket[string]("workspace-encodings")

// A textEncoding converts between a file's bytes and its text.
type textEncoding struct {
	name  string
	codec encoding.Encoding
}

var (
	utf8Encoding = textEncoding{"UTF-8", unicode.UTF8}
	// encodingsByBOM have encoders that write the byte order mark again.
	encodingsByBOM = map[string]textEncoding{
		"\xef\xbb\xbf": {"UTF-8", unicode.UTF8BOM},
		"\xff\xfe":     {"UTF-16", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
		"\xfe\xff":     {"UTF-16", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)},
	}
	displayCase = strings.NewReplacer("WINDOWS", "Windows", "SHIFT", "Shift", "BIG", "Big", "MACINTOSH", "Macintosh")

	// lineFeeds ends lines as a browser's text field does.
	lineFeeds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// lookUpEncoding accepts the labels of the WHATWG Encoding Standard. An empty label means UTF-8.
func lookUpEncoding(label string) (textEncoding, error) {
	if label == "" {
		return utf8Encoding, nil
	}
	codec, err := htmlindex.Get(label)
	if err != nil || codec == encoding.Replacement {
		return textEncoding{}, problem.New(problem.Invalid, "bad_encoding", "%.40q is not a supported encoding. Use a name such as Windows-1250, ISO-8859-15 or Shift_JIS.", label)
	}
	name, err := htmlindex.Name(codec)
	if err != nil {
		return textEncoding{}, fmt.Errorf("get the name of encoding %q: %w", label, err)
	}
	return textEncoding{displayCase.Replace(strings.ToUpper(name)), codec}, nil
}

// NormalizeEncoding returns the canonical name for an encoding's label, and "" for UTF-8 or an empty label.
func NormalizeEncoding(label string) (string, error) {
	found, err := lookUpEncoding(label)
	if err != nil || found.name == utf8Encoding.name {
		return "", err
	}
	return found.name, nil
}

// decodeText decodes content by its byte order mark, or without one as label. It returns
// a problem for a NUL character or a byte sequence that is invalid in that encoding.
func decodeText(content []byte, label string) (string, textEncoding, error) {
	used, err := lookUpEncoding(label)
	if err != nil {
		return "", used, err
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(used.codec.NewDecoder()), content)
	if err != nil {
		return "", used, fmt.Errorf("decode text as %s: %w", used.name, err)
	}
	for mark, marked := range encodingsByBOM {
		if bytes.HasPrefix(content, []byte(mark)) {
			used = marked
		}
	}
	if bytes.IndexByte(decoded, 0) >= 0 {
		return "", used, problem.New(problem.Conflict, "not_text", "This file is not text in %s: it contains NUL characters.", used.name)
	}
	// Decoders emit U+FFFD for invalid input. Only one that the file really contains survives the round trip.
	if index := bytes.IndexRune(decoded, utf8.RuneError); index >= 0 {
		if encoded, err := used.codec.NewEncoder().Bytes(decoded); err != nil || !bytes.Equal(encoded, content) {
			lineNumber := 1 + strings.Count(lineFeeds.Replace(string(decoded[:index])), "\n")
			return "", used, problem.New(problem.Conflict, "unknown_encoding", "Line %d of this file is not valid %s. Choose the encoding that it was saved in.", lineNumber, used.name)
		}
	}
	return string(decoded), used, nil
}

// encodeText returns a problem that names the first character that the encoding cannot represent.
func (e textEncoding) encodeText(text string) ([]byte, error) {
	encoded, consumed, err := transform.Bytes(e.codec.NewEncoder(), []byte(text))
	if index := strings.IndexByte(text, 0); index >= 0 {
		consumed = index
	} else if err == nil {
		return encoded, nil
	}
	character, _ := utf8.DecodeRuneInString(text[consumed:])
	return nil, problem.New(problem.Invalid, "bad_character", "This file is %s text, which cannot hold %q. Take that out to save it.", e.name, character)
}

// GetEncoding returns the encoding chosen for a workspace, or "" if none is.
func (f *Folders) GetEncoding(name string) (label string, err error) {
	err = f.DB.View(func(tx store.Tx) error {
		label, _, err = textEncodings.Get(tx, name)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("load the encoding of workspace %q: %w", name, err)
	}
	return label, nil
}

// SetEncoding stores the encoding for a workspace's non-UTF-8 files. An empty label or UTF-8 clears it.
func (f *Folders) SetEncoding(name, label string) error {
	canonicalName, err := NormalizeEncoding(label)
	if err != nil {
		return err
	}
	return f.DB.Update(func(tx store.Tx) error {
		if canonicalName == "" {
			return textEncodings.Delete(tx, name)
		}
		return textEncodings.Put(tx, name, canonicalName)
	})
}

// ResolveEncoding returns the label with which to decode a file of a workspace: requestedLabel
// if it is not empty, "" for UTF-8 content, and otherwise the encoding chosen for the workspace.
func (f *Folders) ResolveEncoding(name string, content []byte, requestedLabel string) (string, error) {
	if requestedLabel != "" || utf8.Valid(content) && bytes.IndexByte(content, 0) < 0 {
		return requestedLabel, nil
	}
	return f.GetEncoding(name)
}

// moveEncoding is a Dependent's Moved.
func (f *Folders) moveEncoding(from, to string) error {
	return f.DB.Update(func(tx store.Tx) error {
		label, found, err := textEncodings.Get(tx, from)
		if err != nil || !found {
			return err
		}
		if to != "" {
			if err := textEncodings.Put(tx, to, label); err != nil {
				return err
			}
		}
		return textEncodings.Delete(tx, from)
	})
}
