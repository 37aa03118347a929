package codex

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

// The short way reads a delta as encoding/json does, however its text is escaped and whatever else it holds.
func FuzzDelta(f *testing.F) {
	for _, seed := range []string{"", "plain", "\"\\/\n\x00\x1b", "é😀\u2028<", `","itemId":"x`, `"params":{"delta":"x"}`} {
		f.Add(seed, uint64(0), `null`)
		f.Add(seed, ^uint64(0), `{"delta":"inner","params":[{"itemId":"}"}]}`)
	}
	f.Fuzz(func(t *testing.T, text string, escapes uint64, unknown string) {
		if !utf8.ValidString(text) || !json.Valid([]byte(unknown)) { // Codex writes neither
			return
		}
		var spelled []byte
		for i, r := range text {
			if escapes>>(i%64)&1 == 0 {
				quoted, _ := json.Marshal(string(r))
				spelled = append(spelled, quoted[1:len(quoted)-1]...)
				continue
			}
			for _, unit := range utf16.Encode([]rune{r}) {
				spelled = fmt.Appendf(spelled, `\u%04X`, unit)
			}
		}
		line := fmt.Appendf(nil, `{"method":%q,"params":{"new":%s,"threadId":"t","turnId":"u","itemId":"i","delta":"%s","newer":%[2]s},"emittedAtMs":1}`+"\n", OutputDelta, unknown, spelled)
		long, short := struct{ Params Event }{Event{Method: OutputDelta}}, Event{Delta: "the one before"}
		if err := json.Unmarshal(line, &long); err != nil {
			return // nested too deeply for it
		}
		ok := readDelta(line, &short)
		if clear(line); !ok || short.Delta != text || !reflect.DeepEqual(short, long.Params) {
			t.Errorf("it was read as %q, of the item %q", short.Delta, short.ItemID)
		}
	})
}
