package transcript

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A folder strips text of what a search ignores. Applying the library's
// transformers to all of it is ten times slower than remembering each letter.
type folder struct {
	known  map[rune]string
	buffer []byte
}

// unaccented are the letters and marks that Unicode does not take apart, as people type them.
// The panel marks matches with the same table; testdata/folding.json holds both to it.
var unaccented = strings.NewReplacer("ß", "ss", "ς", "σ", "ı", "i", "ø", "o", "ł", "l", "đ", "d", "æ", "ae", "œ", "oe", "’", "'", "‘", "'")

// fold returns text without case and accents, valid until the next call.
func (f *folder) fold(text []byte) []byte {
	out := f.buffer[:0]
	for len(text) > 0 {
		if len(text) >= 8 {
			lowered, n := lowerASCII(binary.LittleEndian.Uint64(text))
			out, text = binary.LittleEndian.AppendUint64(out, lowered)[:len(out)+n], text[n:]
			if n == 8 {
				continue
			}
		}
		r, size := utf8.DecodeRune(text)
		out, text = append(out, f.foldRune(r)...), text[size:]
	}
	f.buffer = out
	return out
}

// lowerASCII lowers eight bytes at once. Only the first n are ASCII, and right.
func lowerASCII(eight uint64) (lowered uint64, n int) {
	const each, top = 0x0101010101010101, 0x8080808080808080
	// A byte's top bit is set by the first sum from A on, and by the second after Z.
	capitals := (eight + each*(0x80-'A')) &^ (eight + each*(0x7f-'Z')) & top
	return eight | capitals>>2, bits.TrailingZeros64(eight&top) / 8
}

func (f *folder) foldRune(r rune) string {
	folded, known := f.known[r]
	if known {
		return folded
	}
	folded = strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f { // accents alone: the marks of other scripts are part of their spelling
			return -1
		}
		return r
	}, norm.NFD.String(string(r)))
	folded = unaccented.Replace(strings.ToLower(folded))
	if f.known == nil {
		f.known = map[rune]string{}
	}
	f.known[r] = folded
	return folded
}
