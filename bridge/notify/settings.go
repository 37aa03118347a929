package notify

import (
	"net/url"
	"strings"

	"codexbridge/bridge/hass"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

const (
	maxDelay   = 3600
	maxAddress = 200 // Pushover takes a link of 512 characters
)

// NoticeSettings apply to every chat. A task has destinations of its own.
type NoticeSettings struct {
	Waiting Destinations `json:"waiting" jsonschema:"who hears of a request that waits for a person"`
	Delay   int          `json:"delay" jsonschema:"how many seconds it must have waited, up to 3600"`
	Always  bool         `json:"always" jsonschema:"even while a panel is open"`
	Address string       `json:"address" jsonschema:"where links lead: to Home Assistant in the add-on, otherwise to this server; empty for automatic"`
	Sensors bool         `json:"sensors" jsonschema:"keep the status sensors in Home Assistant"`
}

var defaults = NoticeSettings{Delay: 30, Sensors: true}

func (s *Service) current() NoticeSettings {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.settings
}

// Configure replaces the settings, and returns them as they are kept.
func (s *Service) Configure(next NoticeSettings) (_ NoticeSettings, err error) {
	s.editing.Lock()
	defer s.editing.Unlock()
	if err := s.Check(next.Waiting, s.current().Waiting); err != nil {
		return next, err
	}
	if next.Delay < 0 || next.Delay > maxDelay {
		return next, problem.New(problem.Invalid, "bad_delay", "The delay must be from 0 to %d seconds.", maxDelay)
	}
	if next.Address, err = s.linkBase(next.Address); err != nil {
		return next, err
	}
	next.Waiting.To = next.Waiting.distinct()
	if err := s.DB.Update(func(tx store.Tx) error { return settingsBucket.Put(tx, only, next) }); err != nil {
		return next, err
	}
	s.mu.Lock()
	s.settings = next
	s.mu.Unlock()
	s.remind.Raise()
	s.resense.Raise()
	s.Changes.Note(overviewChanged)
	return next, nil
}

// linkBase keeps what a link needs of an address, which may have been copied from any page.
func (s *Service) linkBase(text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "", nil
	}
	address, err := hass.ParseAddress(text)
	if err != nil {
		return "", problem.New(problem.Invalid, "bad_address", "The address for links cannot be used: %v.", err)
	}
	base := url.URL{Scheme: address.Scheme, Host: address.Host}
	if s.Supervisor == nil { // a proxy may serve the panel under a path, as it cannot Home Assistant
		base.Path = strings.TrimRight(address.Path, "/")
	}
	if len(base.String()) > maxAddress {
		return "", problem.New(problem.Invalid, "bad_address", "The address for links can hold %d characters.", maxAddress)
	}
	return base.String(), nil
}
