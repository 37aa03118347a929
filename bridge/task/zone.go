package task

import (
	"cmp"
	"log/slog"
	"os"
	"strings"
	"time"

	"codexbridge/bridge/store"
)

// zones holds the name of the zone by which the tasks were last planned.
const zones = store.Bucket[string]("task-zone")

// systemZone names the machine's zone. In the add-on, the Supervisor sets TZ.
func systemZone() string {
	name, set := os.LookupEnv("TZ")
	if !set {
		name, _ = os.Readlink("/etc/localtime")
	}
	if _, below, found := strings.Cut(name, "zoneinfo/"); found {
		name = below
	}
	if zone, err := time.LoadLocation(strings.TrimPrefix(name, ":")); err == nil && name != "" {
		return zone.String()
	} else if name, offset := time.Now().Zone(); name == "UTC" && offset == 0 {
		return name
	}
	return time.Local.String()
}

func zoneOrSystem(name string) *time.Location {
	zone, err := time.LoadLocation(cmp.Or(name, systemZone()))
	if err != nil {
		return time.Local
	}
	return zone
}

// setZone moves the tasks to another zone from now on: what has passed there is not missed.
func (s *Service) setZone(name string) {
	zone, err := time.LoadLocation(name)
	if err == nil && name != "" {
		s.mu.Lock()
		defer s.mu.Unlock()
		err = s.moveTo(zone)
	}
	if err != nil {
		slog.Error("tasks could not follow the time zone", "zone", name, "cause", err)
	}
}

func (s *Service) moveTo(zone *time.Location) error {
	var stored string
	err := s.DB.View(func(tx store.Tx) (err error) {
		stored, _, err = zones.Get(tx, "current")
		return err
	})
	if err != nil || stored == zone.String() {
		return err
	}
	now := s.now()
	if err := s.claimDue(now); err != nil {
		return err
	}
	var drafts []*draft
	for _, e := range s.tasks {
		d := e.draft()
		// A one-off run is its task's only one: it is neither repeated nor passed over in silence.
		if d.Seen = now; d.Settings.Repeat.Kind == Once && !e.Paused {
			if at := reached(d.Settings.Repeat.start(), zone); e.next.IsZero() {
				d.Spent = []span{{at, at}}
			} else if !at.After(now) {
				d.Seen = at.Add(-time.Second)
			}
		}
		drafts = append(drafts, d)
	}
	err = s.DB.Update(func(tx store.Tx) error { return cmp.Or(zones.Put(tx, "current", zone.String()), write(tx, drafts)) })
	if err == nil {
		s.zone = zone
		s.apply(drafts)
	}
	return err
}
