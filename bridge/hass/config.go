package hass

import (
	"context"
	"errors"
	"time"

	"codexbridge/bridge/feed"
)

// Config is the home's general settings.
type Config struct {
	Name        string `json:"location_name"`
	Zone        string `json:"time_zone"`
	Version     string `json:"version"`
	State       string `json:"state"`
	InternalURL string `json:"internal_url"`
	ExternalURL string `json:"external_url"`
}

// Running is the state of a Core that has finished starting.
const Running = "RUNNING"

// Follow calls handle with the settings after each connection, when Core has
// finished starting, and when they change. It returns when ctx ends.
func (c *Core) Follow(ctx context.Context, handle func(Config)) {
	stale := feed.NewSignal()
	defer c.OnEvent("core_config_updated", func(Event) { stale.Raise() })()
	defer c.OnEvent("homeassistant_started", func(Event) { stale.Raise() })()
	c.Announce(stale)
	var again <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-stale:
		case <-again:
		}
		var config Config
		again = nil
		if err := c.Call(ctx, "get_config", nil, &config); err == nil {
			handle(config)
		} else if !errors.Is(err, ErrDown) { // in which case the next connection will do
			again = time.After(time.Minute)
		}
	}
}
