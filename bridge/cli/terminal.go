package cli

import (
	"bytes"
	"io"
	"os"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-isatty"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && isatty.IsTerminal(file.Fd())
}

// inert keeps a model's text from driving a terminal. Files and pipes get it unchanged.
func inert(w io.Writer) io.Writer {
	if isTerminal(w) {
		return &visible{Writer: w}
	}
	return w
}

type visible struct {
	io.Writer
	mu      sync.Mutex
	pending []byte // the start of a character, or a carriage return, that the next write completes
}

func (v *visible) Write(more []byte) (int, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	var shown []byte
	text := bytes.ReplaceAll(append(v.pending, more...), []byte("\r\n"), []byte("\n"))
	for utf8.FullRune(text) && string(text) != "\r" {
		r, size := utf8.DecodeRune(text)
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			r = unicode.ReplacementChar
		}
		shown, text = utf8.AppendRune(shown, r), text[size:]
	}
	v.pending = text
	_, err := v.Writer.Write(shown)
	return len(more), err
}
