package browser

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestFindNamedSites(t *testing.T) {
	for text, expected := range map[string]string{
		"Open example.com.": "example.com",
		"See (WWW.Example.COM), “b.org”, `c.net` and **d.io**!":     "example.com b.org c.net d.io",
		"a.com,b.com or c.com's page, d.com:443/path":               "a.com b.com c.com d.com",
		"[text](https://docs.example.com/a?b=c) <http://b.org>":     "docs.example.com b.org",
		"(https://example.com). https://b.org.":                     "example.com b.org",
		"打开example.com看看，bücher.de":                                 "example.com xn--bcher-kva.de",
		"https://a.com/?next=https://evil.com a.com/?u=http://e.io": "a.com a.com",
		"bob@gmail.com https://bank.com@evil.com src/evil.com":      "",
		"notes.md setup.py report.zip light.kitchen sensor.energy":  "",
		"binary_sensor.garden":                                      "",
		"docs.rs/serde https://notes.md www.a.sh weather.com":       "docs.rs notes.md a.sh weather.com",
	} {
		if actual := findNamedSites(text); !slices.Equal(actual, strings.Fields(expected)) {
			t.Errorf("findNamedSites(%q) = %q, expected %q", text, actual, expected)
		}
	}
}

func TestParseSiteDistinguishesLookAlikeHosts(t *testing.T) {
	for address, expected := range map[string]bool{
		"https://example.com/a":             true,
		"http://WWW.EXAMPLE.com.:80?q":      true,
		"https://example.com.evil.net/":     false,
		"https://notexample.com/":           false,
		"https://sub.example.com/":          false,
		"https://example.co/":               false,
		"https://exаmple.com/":              false, // Cyrillic a
		"https://example.com:1@evil.net/":   false,
		`https://evil.net\@example.com/`:    false,
		"https://evil.net/example.com":      false,
		"https://evil.net#@www.example.com": false,
	} {
		if site := parseSite(address); (site == "example.com") != expected {
			t.Errorf("parseSite(%q) = %q, expected a match: %t", address, site, expected)
		}
	}
}

func TestNamedHostYieldsOnlyItsOwnSite(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 2000 {
		host := pick("", "www.", "a.", "a-b.c.") + pick("shop", "Küche", "x1") + pick(".com", ".co.uk", ".DE")
		text := pick("", "Open ", "(", "“") + pick("", "http://", "https://") + host + pick("", "/", "/other.com", ":443/?u=https://other.com") + pick("", ".", ")", "?", " now")
		expected := []string{parseSite("https://" + host + "/")}
		if actual := findNamedSites(text); !slices.Equal(actual, expected) {
			t.Fatalf("findNamedSites(%q) = %q, expected %q", text, actual, expected)
		}
	}
}
