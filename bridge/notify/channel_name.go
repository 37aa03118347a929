package notify

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"codexbridge/bridge/prose"
)

const maxChannelNameLength = 40 // in characters

// normalizeName maps the names that differ only in case, or in spaces versus hyphens, to one string.
func normalizeName(name string) string {
	return strings.Join(strings.Fields(strings.ToLower(norm.NFC.String(name))), "-")
}

// FindDestination returns the destination whose ID equals nameOrID, or else the one whose name does. It ignores case.
func FindDestination(destinations []NoticeDestination, nameOrID string) (NoticeDestination, bool) {
	normalized := normalizeName(nameOrID)
	index := slices.IndexFunc(destinations, func(d NoticeDestination) bool { return d.ID == normalized })
	if index < 0 {
		index = slices.IndexFunc(destinations, func(d NoticeDestination) bool { return normalizeName(d.Name) == normalized })
	}
	if index < 0 {
		return NoticeDestination{}, false
	}
	return destinations[index], true
}

// listChannels returns the channels, sorted by ID.
func (s *Service) listChannels() []NoticeDestination {
	s.mu.Lock()
	defer s.mu.Unlock()
	var channels []NoticeDestination
	for _, id := range slices.Sorted(maps.Keys(s.channels)) {
		channels = append(channels, s.channels[id].describe(id))
	}
	return channels
}

// parseChannelName returns the display name for input, which defaults to kind.
func parseChannelName(input string, kind DestinationKind) (string, error) {
	name := norm.NFC.String(line(prose.OneLine(input), maxSecret))
	normalized := normalizeName(name)
	switch {
	case name == "":
		return string(kind), nil
	case utf8.RuneCountInString(name) > maxChannelNameLength:
		return "", invalid("A channel's name is up to %d characters.", maxChannelNameLength)
	case normalized == listID || phoneID.MatchString(normalized):
		return "", invalid("That name is reserved: %q and names that begin with %q are Home Assistant's destinations.", listID, phonePrefix)
	}
	return name, nil
}

// deriveChannelID returns an ID that matches channelID, such as annas-phone for "Anna's phone".
// If the name has no ASCII form or that form is in use, the ID ends in a hash of the name.
func deriveChannelID(name string, kind DestinationKind, existing []NoticeDestination) string {
	id := strings.Map(func(r rune) rune {
		if r == '-' || 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, normalizeName(prose.Fold(name)))
	if !channelID.MatchString(id) || id != normalizeName(name) { // a name that is a valid ID stays as it is
		id = strings.Trim(id, "-")
	}
	_, inUse := FindDestination(existing, id)
	if channelID.MatchString(id) && id != listID && !inUse {
		return id
	}
	if id == "" {
		id = string(kind)
	}
	hash := sha256.Sum256([]byte(normalizeName(name)))
	return fmt.Sprintf("%.31s-%x", id, hash[:4])
}
