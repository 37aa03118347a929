package notify

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"codexbridge/bridge/hass"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

const (
	maxChannels  = 16
	maxSecret    = 2048
	publicNtfy   = "https://ntfy.sh/"
	pushoverPost = "https://api.pushover.net/1/messages.json"
)

const channelBucket = store.Bucket[channel]("notice-channels")

var (
	ntfyTopic      = shape{regexp.MustCompile(`^[\w-]+$`), 64}
	ntfyToken      = regexp.MustCompile(`^(tk_\w+|[^:\s]+:\PC+)?$`)
	pushoverKey    = regexp.MustCompile(`^[A-Za-z0-9]{30}$`)
	discordHost    = regexp.MustCompile(`^((ptb|canary|www)\.)?discord(app)?\.com$`)
	discordWebhook = regexp.MustCompile(`^/api(?:/v\d+)?/webhooks/(\d+/([\w-]+))(?:/(?:slack|github))?/?$`)
)

// NewChannel describes a service outside Home Assistant. Only its name, its kind and its host can be read back.
type NewChannel struct {
	Kind    DestinationKind `json:"kind" jsonschema:"ntfy, pushover or discord"`
	Name    string          `json:"name,omitempty" jsonschema:"up to 40 characters, from which its id as a destination is derived; by default the kind"`
	URL     string          `json:"url,omitempty" jsonschema:"of the ntfy topic or the Discord webhook; a bare topic is on ntfy.sh"`
	Token   string          `json:"token,omitempty" jsonschema:"Pushover's application token; for a protected ntfy topic, an access token or user:password"`
	User    string          `json:"user,omitempty" jsonschema:"Pushover's user or group key"`
	Replace bool            `json:"replace,omitempty" jsonschema:"the name may be in use; none of the old secrets is kept"`
}

// A channel is replaced, never changed, but for gone.
type channel struct {
	Kind      DestinationKind `json:"kind"`
	Name      string          `json:"name,omitempty"`      // for display; if empty, the ID is shown
	URL       string          `json:"url"`                 // where to post
	Recipient string          `json:"recipient,omitempty"` // ntfy's topic, Pushover's user
	Token     string          `json:"token,omitempty"`     // Discord's is in the URL too

	gone bool // Discord has disowned the webhook; guarded by Service.mu
}

func (c *channel) describe(id string) NoticeDestination {
	_, rest, _ := strings.Cut(c.URL, "://")
	host, _, _ := strings.Cut(rest, "/")
	return NoticeDestination{ID: id, Kind: c.Kind, Name: cmp.Or(c.Name, id), Host: host}
}

func (in NewChannel) parse() (*channel, error) {
	if max(len(in.URL), len(in.Token), len(in.User)) > maxSecret {
		return nil, invalid("An address, token or key can hold %d characters.", maxSecret)
	}
	address, token, user := strings.TrimSpace(in.URL), strings.TrimSpace(in.Token), strings.TrimSpace(in.User)
	switch kind := DestinationKind(strings.ToLower(string(in.Kind))); {
	case kind == Ntfy && user == "":
		return parseNtfy(address, strings.TrimPrefix(token, "Bearer "))
	case kind == Discord && token == "" && user == "":
		return parseDiscord(address)
	case kind == Pushover && address == "":
		return parsePushover(token, user)
	}
	return nil, invalid("A channel is ntfy, with a URL and perhaps a token; pushover, with a token and a user; or discord, with a URL.")
}

func parseNtfy(text, token string) (*channel, error) {
	if ntfyTopic.MatchString(text) {
		text = publicNtfy + text
	}
	address, err := hass.ParseAddress(text)
	if err != nil {
		return nil, invalid("The topic's address must be like %smy-topic, but %v.", publicNtfy, err)
	}
	folder, topic := path.Split(strings.TrimRight(address.Path, "/"))
	if !ntfyTopic.MatchString(topic) || address.RawQuery != "" {
		return nil, invalid("The address must end in the topic: up to 64 letters, digits, hyphens and underscores.")
	}
	if !ntfyToken.MatchString(token) {
		return nil, invalid("The token must be an access token, which begins with tk_, or user:password.")
	}
	server := url.URL{Scheme: address.Scheme, Host: address.Host, Path: folder}
	return &channel{Kind: Ntfy, URL: server.String(), Recipient: topic, Token: token}, nil
}

func parsePushover(token, user string) (*channel, error) {
	if !pushoverKey.MatchString(token) {
		return nil, invalid("The application's token must be 30 letters and digits. Create an application on pushover.net to get one.")
	}
	if !pushoverKey.MatchString(user) {
		return nil, invalid("The user key must be 30 letters and digits. It is on your Pushover dashboard, and is not an e-mail address.")
	}
	return &channel{Kind: Pushover, URL: pushoverPost, Recipient: user, Token: token}, nil
}

func parseDiscord(text string) (*channel, error) {
	address, err := hass.ParseAddress(text)
	if err != nil || !discordHost.MatchString(address.Host) || !discordWebhook.MatchString(address.Path) {
		return nil, invalid("The webhook's address must be like https://discord.com/api/webhooks/ID/TOKEN. Copy it from the channel's settings, under Integrations.")
	}
	parts := discordWebhook.FindStringSubmatch(address.Path)
	query := url.Values{"wait": {"true"}} // without it, a lost message gives no error
	if thread := address.Query().Get("thread_id"); thread != "" {
		query.Set("thread_id", thread)
	}
	return &channel{Kind: Discord, URL: "https://discord.com/api/webhooks/" + parts[1] + "?" + query.Encode(), Token: parts[2]}, nil
}

func (s *Service) channel(name string) *channel {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.channels[name]
}

// AddChannel saves a channel. It sends nothing.
func (s *Service) AddChannel(in NewChannel) (added NoticeDestination, err error) {
	c, err := in.parse()
	if err != nil {
		return added, err
	}
	c.Name, err = parseChannelName(in.Name, c.Kind)
	if err != nil {
		return added, err
	}
	s.editing.Lock()
	defer s.editing.Unlock()
	channels := s.listChannels()
	old, exists := FindDestination(channels, c.Name)
	if exists && !in.Replace {
		return added, problem.New(problem.Conflict, "name_taken", "There is already a channel named %s. Choose another name, or replace that one.", old.Name)
	} else if !exists && len(channels) >= maxChannels {
		return added, problem.New(problem.Conflict, "too_many", "There can be %d channels. Remove one first.", maxChannels)
	}
	id := old.ID
	if exists {
		c.Name = old.Name
	} else {
		id = deriveChannelID(c.Name, c.Kind, channels)
	}
	if err := s.DB.Update(func(tx store.Tx) (err error) {
		if exists {
			err = store.MarkWasted(tx)
		}
		return errors.Join(err, channelBucket.Put(tx, id, *c))
	}); err != nil {
		return added, err
	}
	s.mu.Lock()
	s.channels[id] = c
	s.mu.Unlock()
	s.Changes.Note(destinationsChanged)
	s.Changes.Note(tasksChanged)
	return c.describe(id), nil
}

// RemoveChannel forgets a channel. The notices of a task that still names it fail, and say why.
func (s *Service) RemoveChannel(name string) error {
	s.editing.Lock()
	defer s.editing.Unlock()
	if s.channel(name) == nil {
		return problem.New(problem.NotFound, "no_destination", "There is no channel named %.60q.", name)
	}
	next := s.current()
	next.Waiting.To = slices.DeleteFunc(slices.Clone(next.Waiting.To), func(id string) bool { return id == name })
	if err := s.DB.Update(func(tx store.Tx) error {
		return errors.Join(channelBucket.Delete(tx, name), settingsBucket.Put(tx, only, next), store.MarkWasted(tx))
	}); err != nil {
		return err
	}
	s.mu.Lock()
	delete(s.channels, name)
	s.settings = next
	s.mu.Unlock()
	s.Changes.Note(destinationsChanged)
	s.Changes.Note(overviewChanged)
	s.Changes.Note(tasksChanged)
	return nil
}
