package codex

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestShortWayReadsADeltaAsTheLongWayDoes(t *testing.T) {
	pieces := []string{"a", " ", `\"`, `\\`, `\n`, `\u001b`, `\u0000`, `\ud83d\ude00`, "é", "😀", "<", "}", `\/`, `\",\"itemId\":\"x`}
	random := rand.New(rand.NewPCG(9, 10))
	var short Event
	for range 2000 {
		text := ""
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		line := []byte(`{"method":"` + AnswerDelta + `","params":{"new":{"delta":1},"threadId":"t","turnId":"u","itemId":"i","delta":"` + text + `"},"emittedAtMs":1}` + "\n")
		long := struct{ Params Event }{Event{Method: AnswerDelta}}
		if err := json.Unmarshal(line, &long); err != nil {
			t.Fatal(err)
		}
		if ok := readDelta(line, &short); !ok || !reflect.DeepEqual(short, long.Params) {
			t.Fatalf("%s was read as %q", line, short.Delta)
		}
		if clear(line); short.ItemID != "i" || short.Delta != long.Params.Delta {
			t.Fatal("the event shares the line's buffer")
		}
	}
}
