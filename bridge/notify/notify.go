// Package notify tells people who are not looking: on Home Assistant's
// notification list, on its phones, and through ntfy, Pushover and Discord. It
// also keeps the status sensors.
//
// Delivery never blocks and never fails its caller; what became of a notice is
// in the deliveries. An enqueued notice survives a restart or a crash. The list gets fixed sentences only. A channel's secrets go
// to its own server, and appear in no reply, error or log.
package notify

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/feed"
	"codexbridge/bridge/hass"
	"codexbridge/bridge/store"
)

// The subjects of feed.Changes.
const (
	overviewChanged     = "notices"
	destinationsChanged = "destinations"
	tasksChanged        = "tasks" // a task reports a missing channel as its problem
)

const (
	// grace is how long a stop waits for last words to Home Assistant and the channels.
	grace = 3 * time.Second
	// savePause spares the disk in a burst of deliveries.
	savePause = 5 * time.Second
)

// A Notice is something to tell a person who is not looking.
type Notice struct {
	Key     string // optional; replaces an earlier notice with this key, where the destination can
	Summary string // a fixed sentence, such as "A scheduled task failed."; all that the list shows
	Title   string // such as the task's; every destination but the list shows it
	Text    string // an answer or a reason, of any length; shown only with Destinations.Text
	Chat    string // the id of the chat to link to; with none, the link is to the Scheduled page
	Link    string // optional; a whole URL in that link's place. It may be a secret: neither the list nor the deliveries get it.
	Urgent  bool   // it is about a problem
	To      Destinations
}

// An Outcome is how a task's run ended, for the sensor.
type Outcome struct {
	Status string    `json:"status"` // such as completed
	Task   string    `json:"task"`   // its id
	Run    string    `json:"run"`
	At     time.Time `json:"at"`
}

// history is what is stored without anyone waiting for it.
type history struct {
	Outcome    Outcome                `json:"outcome"`
	Deliveries []*NoticeDelivery      `json:"deliveries"`       // oldest first
	Limits     map[string]storedLimit `json:"limits,omitempty"` // by server; Service.limits is current
}

const (
	settingsBucket = store.Bucket[NoticeSettings]("notice-settings")
	historyBucket  = store.Bucket[history]("notice-history")
	only           = "current" // the key in both
)

// Options are what the service works with.
type Options struct {
	DB         *store.DB
	Requests   *ask.Board
	Changes    *feed.Changes
	Core       *hass.Core             // nil without Home Assistant
	Supervisor *hass.Supervisor       // nil outside the add-on
	Address    func() string          // outside the add-on, where the panel is served
	ChatTitle  func(id string) string // empty if there is no such chat
	Vitals     func() Vitals          // must not wake Codex
	Sources    []Source               // between them, they announce each change of the vitals
	Version    string                 // of this program, for the User-Agent header
	Transport  http.RoundTripper      // to the channels; optional

	IsChatDeleted func(id string) bool // false if the store cannot be read
}

// Service delivers notices.
type Service struct {
	Options
	web       *http.Client
	life      context.Context // ends when waiting should
	stop      context.CancelFunc
	afterlife context.Context // ends a moment later, when sending should
	expire    context.CancelFunc
	carriers  sync.WaitGroup
	unsaved   feed.Signal
	resense   feed.Signal
	remind    feed.Signal

	editing   sync.Mutex // one change of the settings or channels at a time, its write included
	saveMutex sync.Mutex // held by save, so that snapshots are written in order

	mu       sync.Mutex
	settings NoticeSettings
	channels map[string]*channel
	history  history
	lanes    map[laneKey]*lane
	limits   map[string]*serverLimit // by channel.getServerKey
	finished []*letter               // stored notices whose records save has yet to delete
	closed   bool
}

// Open loads the settings. Notices can be sent from then on; the rest needs Run.
func Open(o Options) (*Service, error) {
	s := &Service{
		Options: o, web: newClient(o.Transport), unsaved: feed.NewSignal(), resense: feed.NewSignal(), remind: feed.NewSignal(),
		settings: defaults, channels: map[string]*channel{}, lanes: map[laneKey]*lane{}, limits: map[string]*serverLimit{},
	}
	s.life, s.stop = context.WithCancel(context.Background())
	s.afterlife, s.expire = context.WithCancel(context.Background())
	err := o.DB.View(func(tx store.Tx) error {
		settings, found, err := settingsBucket.Get(tx, only)
		if found {
			s.settings = settings
		}
		if err == nil {
			s.history, _, err = historyBucket.Get(tx, only)
		}
		return errors.Join(err, channelBucket.Each(tx, "", "", func(name string, c channel) error {
			s.channels[name] = &c
			return nil
		}))
	})
	if err != nil {
		return s, err
	}
	for _, d := range s.history.Deliveries {
		if d.Status == Pending { // a reminder or a notice from Send
			d.Status, d.Reason = Failed, errStopped.Error()
		}
	}
	s.restoreLimits(s.history.Limits)
	return s, o.DB.View(s.loadPending)
}

// Run watches the requests and keeps the sensors until ctx ends. It then takes
// a moment to withdraw reminders, mark the sensors unavailable and send what waits.
func (s *Service) Run(ctx context.Context) {
	s.mu.Lock()
	for _, lane := range s.lanes {
		s.startLaneLocked(lane)
	}
	s.mu.Unlock()
	var watchers sync.WaitGroup
	watchers.Go(func() { s.watchRequests(ctx) })
	if s.Core != nil {
		watchers.Go(func() { s.keepSensors(ctx) })
	}
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-s.unsaved:
			s.save()
			pause(ctx, savePause)
		}
	}
	s.stop()
	defer s.expire()
	defer time.AfterFunc(grace, s.expire).Stop()
	watchers.Wait()
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.carriers.Wait()
	if len(s.unsaved) > 0 {
		s.save()
	}
}

// Send queues a notice in memory only, for content that a restart invalidates. It never blocks.
// Use Enqueue for any other notice.
func (s *Service) Send(n Notice) {
	for _, id := range s.listRecipients(n.To) {
		s.post(s.life, newLetter(n, id))
	}
}

// listRecipients returns the distinct IDs of destinations, which may also hold channel names.
// Without Home Assistant, it omits the notification list.
func (s *Service) listRecipients(destinations Destinations) []string {
	channels := s.listChannels()
	var recipients Destinations
	for _, id := range destinations.To {
		if found, ok := FindDestination(channels, id); ok {
			id = found.ID
		}
		if id != listID || s.Core != nil {
			recipients.To = append(recipients.To, id)
		}
	}
	return recipients.distinct()
}

// Report has the sensor show the outcome, across restarts too. It never blocks.
func (s *Service) Report(outcome Outcome) {
	if s.Core == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.history.Outcome = outcome
	s.unsaved.Raise()
	s.resense.Raise()
}

// NoticeOverview is all that the Notifications page shows, but for the destinations.
type NoticeOverview struct {
	Home       *hass.HomeConnection `json:"home,omitempty" jsonschema:"absent without Home Assistant"`
	Settings   NoticeSettings       `json:"settings"`
	Sensors    []string             `json:"sensors" jsonschema:"their entity ids"`
	Deliveries []NoticeDelivery     `json:"deliveries" jsonschema:"the last 100, newest first"`
}

// Overview asks nothing of Home Assistant.
func (s *Service) Overview() NoticeOverview {
	o := NoticeOverview{Sensors: []string{}, Deliveries: []NoticeDelivery{}}
	if s.Core != nil {
		o.Home = new(s.Core.Connection())
		for _, e := range s.entities(Vitals{}, Outcome{}) {
			o.Sensors = append(o.Sensors, e.id)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	o.Settings = s.settings
	for _, d := range slices.Backward(s.history.Deliveries) {
		o.Deliveries = append(o.Deliveries, *d)
	}
	return o
}

// pause reports whether all of d passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
