package browser

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/net/idna"
)

// The patterns with Unicode classes take about 300 kB, so they are compiled at their first use.
var (
	// urlAuthorityPattern captures the authority of a URL.
	urlAuthorityPattern = regexp.MustCompile(`(?i)https?://([^/?#\\]*)`)
	// getLeadingHostPattern returns a pattern for the host at the start of an authority.
	getLeadingHostPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[\pL\pM\pN._-]+`)
	})
	// getBareHostPattern returns a pattern for a word that is a host without a scheme. It captures the host and the slash that starts a path.
	getBareHostPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[\p{Ps}\p{Pi}\p{Pf}<"'*\x60¿¡]*([\pL\pM\pN-]+(?:\.[\pL\pM\pN-]+)+)(?::\d+)?(?:(/).*|['’]s|[\pP>\x60]*)$`)
	})

	// fileExtensions are also top-level domains, so anyone could register a name such as notes.md.
	fileExtensions = strings.Fields("md py sh rs zip mov so cc ps pm tf mk ml am ac bz cab pub run app java")
	// entityDomains start entity IDs such as light.kitchen and sensor.energy, which are valid host names too.
	entityDomains = strings.Fields(`automation button calendar camera climate counter cover date datetime event fan group humidifier image
		light lock notify number person remote scene schedule script select sensor siren sun switch tag text time timer todo update vacuum valve weather zone`)
)

// normalizeSite returns the key under which a host is permitted: lower case, in Punycode, and without
// a trailing dot or a leading "www.". Any other subdomain is another site, since it may have another owner.
func normalizeSite(host string) string {
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if parent, found := strings.CutPrefix(host, "www."); found && strings.Contains(parent, ".") {
		return parent
	}
	return host
}

// parseSite returns the normalized site of an absolute URL.
func parseSite(address string) string {
	authority := siteOf(address)
	return normalizeSite(hostOf(authority[strings.LastIndex(authority, "@")+1:]))
}

// findNamedSites returns the normalized sites that text names. A miss only costs an approval request,
// so whatever is ambiguous is left out: e-mail addresses, file names, entity IDs, and hosts in another URL's path or query.
func findNamedSites(text string) []string {
	var sites []string
	for field := range strings.FieldsFuncSeq(text, isWordSeparator) {
		words := []string{field}
		if !strings.Contains(field, "/") {
			words = strings.Split(field, ",")
		}
		for _, word := range words {
			if host := findHost(word); host != "" {
				sites = append(sites, normalizeSite(host))
			}
		}
	}
	return sites
}

// isWordSeparator includes the scripts that are written without spaces around a host name.
func isWordSeparator(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("，。、：", r) || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

// findHost returns the host that word names, or "".
func findHost(word string) string {
	if match := getBareHostPattern().FindStringSubmatch(word); match != nil {
		if hasPath := match[2] != ""; !hasPath && isAmbiguousHost(match[1]) {
			return ""
		}
		return match[1]
	}
	match := urlAuthorityPattern.FindStringSubmatch(word)
	if match == nil || strings.Contains(match[1], "@") {
		return ""
	}
	return strings.TrimRight(getLeadingHostPattern().FindString(match[1]), "._")
}

// isAmbiguousHost reports whether a host without scheme or path could be a file name or an entity ID.
func isAmbiguousHost(host string) bool {
	labels := strings.Split(strings.ToLower(host), ".")
	if labels[0] == "www" {
		return false
	}
	topLevelDomain := labels[len(labels)-1]
	if slices.Contains(fileExtensions, topLevelDomain) {
		return true
	}
	return len(labels) == 2 && slices.Contains(entityDomains, labels[0]) && !slices.Contains([]string{"com", "org", "net", "gov"}, topLevelDomain)
}
