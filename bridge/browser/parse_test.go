package browser

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAddressesAreTakenAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		" example.com/a b\n":        "https://example.com/a b",
		"example.com:443/x":         "https://example.com:443/x",
		"//example.com":             "https://example.com",
		"HTTP://bücher.example/50%": "HTTP://bücher.example/50%",
		"example.com/?to=http://x":  "https://example.com/?to=http://x",
		"https://example.com/@me":   "https://example.com/@me",
		"https://me:pw@example.com": "",
		"javascript:alert(1)":       "",
		"data:text/html,x":          "",
		"view-source:http://x.test": "",
		"chrome://version":          "",
		"https://":                  "",
		"two words":                 "",
		"":                          "",
	} {
		if got, err := webAddress(text); got != want || (err == nil) != (want != "") {
			t.Errorf("webAddress(%q) = %q, %v", text, got, err)
		}
	}
}

func TestWhateverIsAcceptedIsAWebAddress(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"http", "https", "file", "FILE", ":", "://", "/", `\`, "a.test", "1", "@", "\t", "\n", " ", "#", "\x00"}
	accepted := 0
	for range 20_000 {
		var text string
		for range 1 + random.IntN(6) {
			text += parts[random.IntN(len(parts))]
		}
		if address, err := webAddress(text); err == nil {
			if accepted++; !strings.HasPrefix(address, "http://") && !strings.HasPrefix(address, "https://") {
				t.Fatalf("%q was taken for %q", text, address)
			}
		}
	}
	if accepted == 0 {
		t.Error("nothing was accepted")
	}
}

func TestAnOversizedReplyLosesOnlyItself(t *testing.T) {
	var stream strings.Builder
	sizes := []int{0, 70_000, maxMessage, 5}
	for id, size := range sizes {
		fmt.Fprintf(&stream, `{"id":%d,"result":"%s"}`+"\x00", id+1, strings.Repeat("x", size))
	}
	in := bufio.NewReader(strings.NewReader(stream.String()))
	for id, size := range sizes {
		m, err := readMessage(in)
		if over := size == maxMessage; err != nil || m.ID != id+1 || m.oversized != over || !over && len(m.Result) != size+2 {
			t.Errorf("a reply of %d bytes came as number %d with %d, %v", size, m.ID, len(m.Result), err)
		}
	}
}
