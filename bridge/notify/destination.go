package notify

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"codexbridge/bridge/problem"
)

const (
	listID          = "list"
	phonePrefix     = "mobile_app_"
	maxDestinations = 32
)

// A phone's id is the name of its action in Home Assistant. A channel's has no underscore.
var (
	phoneID   = shape{regexp.MustCompile(`^` + phonePrefix + `[a-z0-9_]+$`), len(phonePrefix) + 200}
	channelID = shape{regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`), 40}
)

// A shape counts apart from its pattern, since a counted repeat is costly to compile at each start.
type shape struct {
	pattern *regexp.Regexp
	longest int
}

func (s shape) MatchString(text string) bool {
	return len(text) <= s.longest && s.pattern.MatchString(text)
}

// IsPhoneID reports whether id has the form of a phone's destination ID.
func IsPhoneID(id string) bool { return phoneID.MatchString(id) }

// DestinationKind is the sort of place that a notice goes to.
type DestinationKind string

const (
	List     DestinationKind = "list"
	Phone    DestinationKind = "phone"
	Ntfy     DestinationKind = "ntfy"
	Pushover DestinationKind = "pushover"
	Discord  DestinationKind = "discord"
)

// Values lists the kinds.
func (DestinationKind) Values() []DestinationKind {
	return []DestinationKind{List, Phone, Ntfy, Pushover, Discord}
}

// NoticeDestination is a place that can be chosen.
type NoticeDestination struct {
	ID   string          `json:"id"`
	Kind DestinationKind `json:"kind"`
	Name string          `json:"name"`
	Host string          `json:"host,omitempty" jsonschema:"of a channel's server"`
}

// Destinations say where notices go. The zero value is nowhere.
type Destinations struct {
	To   []string `json:"to,omitempty" jsonschema:"ids from GET /api/notices/destinations"`
	Text bool     `json:"text,omitempty" jsonschema:"include answers and questions, except on Home Assistant's list"`
}

func invalid(format string, args ...any) error {
	return problem.New(problem.Invalid, "bad_destination", format, args...)
}

func noSuchDestination(id string) error {
	return problem.New(problem.NotFound, "no_destination", "There is no destination named %.60q. The Notifications page and `codex-bridge notice list` show those that exist.", id)
}

// Check refuses destinations that cannot exist.
func (d Destinations) Check() error {
	if len(d.To) > maxDestinations {
		return invalid("A notice can go to at most %d destinations.", maxDestinations)
	}
	for _, id := range d.To {
		if !phoneID.MatchString(id) && !channelID.MatchString(id) {
			return invalid("%.60q is not a destination. Give list, a phone such as mobile_app_pixel, or the id of a channel.", id)
		}
	}
	return nil
}

// Check also refuses destinations that do not exist, other than those chosen
// before. It takes a phone on trust, since Home Assistant may be down.
func (s *Service) Check(d, before Destinations) error {
	if err := d.Check(); err != nil {
		return err
	}
	for _, id := range d.To {
		if !s.HasDestination(id) && !slices.Contains(before.To, id) {
			return noSuchDestination(id)
		}
	}
	return nil
}

// HasDestination reports whether id exists. It does not query Home Assistant, and assumes that any phone there exists.
func (s *Service) HasDestination(id string) bool {
	if id == listID || phoneID.MatchString(id) {
		return s.Core != nil
	}
	return s.channel(id) != nil
}

func (d Destinations) distinct() []string { return slices.Compact(slices.Sorted(slices.Values(d.To))) }

// Destinations lists what can be chosen. Phones are missing while Home Assistant does not answer.
func (s *Service) Destinations(ctx context.Context) []NoticeDestination {
	all := []NoticeDestination{}
	if s.Core != nil {
		all = append(all, NoticeDestination{ID: listID, Kind: List, Name: "Home Assistant's notifications"})
		phoneIDs, _ := s.ListPhones(ctx)
		for _, id := range phoneIDs {
			name := strings.ReplaceAll(strings.TrimPrefix(id, phonePrefix), "_", " ")
			all = append(all, NoticeDestination{ID: id, Kind: Phone, Name: strings.ToUpper(name[:1]) + name[1:]})
		}
	}
	return append(all, s.listChannels()...)
}

// Test sends a notice at once, and only once, and says why if that fails.
func (s *Service) Test(ctx context.Context, id string) error {
	if !s.HasDestination(id) {
		return noSuchDestination(id)
	}
	l := newLetter(Notice{Key: "test", Summary: "This is a test. Notices from Codex Bridge arrive here."}, id)
	l.page = "notifications"
	s.mu.Lock()
	s.record(l)
	s.mu.Unlock()
	var err error
	if limiter := s.getNtfyLimiter(id); limiter != nil && !limiter.Allow() {
		err = failure("The rate limit for this ntfy server is reached: after %d notices, it gets one every %.0f minutes.", burst, ntfyInterval.Minutes())
	} else {
		err = s.attempt(ctx, l)
	}
	s.settle(l, err)
	if err != nil {
		return problem.New(problem.Unavailable, "not_delivered", "%s", err)
	}
	return nil
}
