package notify

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestChannelNamesInAnyScriptAreKept(t *testing.T) {
	inHome(t, func(t *testing.T, r *rig) {
		testCases := []struct{ name, idPattern string }{
			{"Anna's phone", "annas-phone"}, {"Büro Handy", "buro-handy"}, {"Bürö Handy", "buro-handy-[0-9a-f]{8}"},
			{"Телефон", "ntfy-[0-9a-f]{8}"}, {"📱 Work", "work"}, {"List!", "list-[0-9a-f]{8}"}, {"old-style-", "old-style-"},
		}
		for _, testCase := range testCases {
			r.add(NewChannel{Kind: Ntfy, Name: testCase.name, URL: topicLink})
		}
		r.add(NewChannel{Kind: Ntfy, Name: "annas-phone", URL: topicLink, Replace: true})
		r.add(NewChannel{Kind: Ntfy, Name: "BU\u0308RO HANDY", URL: topicLink, Replace: true})
		r.restart()
		equal(t, "the channel count", len(r.listChannels()), len(testCases))
		for _, testCase := range testCases {
			found, _ := FindDestination(r.Destinations(t.Context()), testCase.name)
			if found.Name != testCase.name || !regexp.MustCompile("^"+testCase.idPattern+"$").MatchString(found.ID) {
				t.Errorf("the channel %q is %+v, expected the ID %s", testCase.name, found, testCase.idPattern)
			}
		}
		_, err := r.AddChannel(NewChannel{Kind: Ntfy, Name: strings.Repeat("ü", 41), URL: topicLink})
		if err == nil || !strings.Contains(err.Error(), "up to 40 characters") {
			t.Errorf("a name of 41 characters returned %v", err)
		}
	})
}

func TestDerivedChannelIDsAreValidAndUnique(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pieces := []string{"a", "A", "ä", "ß", "語", "📱", "'", "-", " ", "_", "/", "list", "\u202e", "\x00", "㎒㎒㎒㎒㎒㎒㎒"}
	var channels []NoticeDestination
	usedIDs := map[string]bool{listID: true}
	for range 300 {
		var input strings.Builder
		for range random.IntN(6) {
			input.WriteString(pieces[random.IntN(len(pieces))])
		}
		name, err := parseChannelName(input.String(), Ntfy)
		if _, exists := FindDestination(channels, name); err != nil || exists {
			continue
		}
		id := deriveChannelID(name, Ntfy, channels)
		if !channelID.MatchString(id) || usedIDs[id] {
			t.Fatalf("the name %q has the invalid or duplicate ID %q", name, id)
		}
		usedIDs[id] = true
		channels = append(channels, NoticeDestination{ID: id, Name: name})
	}
}
