package notify

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"codexbridge/bridge/hass"
)

// phoneText is in bytes. A whole push message holds 4,096.
const phoneText = 1000

// Android reads a notification as HTML and iOS does not, so no escape suits both.
var noMarkup = strings.NewReplacer("<", "＜")

// A button is an action on a phone's notification.
type button struct {
	Action string `json:"action"`
	Title  string `json:"title"`
	Unlock bool   `json:"authenticationRequired"`
}

// ListPhones returns the destination IDs of the phones in Home Assistant. It requires Options.Core.
func (s *Service) ListPhones(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTime)
	defer cancel()
	var actions struct{ Notify map[string]struct{} }
	if err := s.Core.Call(ctx, "get_services", nil, &actions); err != nil {
		return nil, fmt.Errorf("list phones: %w", err)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(actions.Notify)), func(name string) bool { return !phoneID.MatchString(name) }), nil
}

// tag is the name by which Home Assistant and its apps replace or withdraw a notice.
func (l *letter) tag() string {
	if l.Key == "" {
		l.Key = rand.Text() // the same for each attempt
	}
	return "codex-" + l.Key
}

func (s *Service) toList(ctx context.Context, l *letter) error {
	if l.undoes != nil {
		return s.perform(ctx, "persistent_notification/dismiss", hass.Args{"notification_id": l.undoes.tag()})
	}
	message := l.Summary
	if link := s.homeLink(ctx, l); link != "" && l.Link == "" {
		message += "\n\n[" + openLabel + "](<" + link + ">)"
	}
	return s.perform(ctx, "persistent_notification/create", hass.Args{"notification_id": l.tag(), "title": "Codex", "message": message})
}

func (s *Service) toPhone(ctx context.Context, l *letter) error {
	if l.undoes != nil {
		return s.perform(ctx, "notify/"+l.to, hass.Args{"message": "clear_notification", "data": hass.Args{"tag": l.undoes.tag()}})
	}
	data := hass.Args{"tag": l.tag(), "group": "codex", "channel": "Codex"}
	if link := s.homeLink(ctx, l); link != "" {
		data["url"], data["clickAction"] = link, link // iOS, Android
	}
	if l.Urgent {
		data["priority"], data["ttl"] = "high", int(patience.Seconds()) // or a dozing Android holds it back
	}
	if len(l.buttons) > 0 {
		data["actions"] = l.buttons
	}
	message := clip(noMarkup.Replace(l.body(phoneText)), phoneText)
	return s.perform(ctx, "notify/"+l.to, hass.Args{"title": noMarkup.Replace(l.heading()), "message": message, "data": data})
}

// perform calls an action, whose data Core takes as it is and never as a
// template. It goes by REST, which outlives the socket at a stop. Core's own
// words are not passed on, since they can hold a phone's webhook id.
func (s *Service) perform(ctx context.Context, action string, data hass.Args) error {
	if now := s.Core.Connection(); now.State != hass.Connected {
		return setback(0, "There is no connection to Home Assistant.")
	}
	_, err := s.Core.Fetch(ctx, http.MethodPost, "/services/"+action, data)
	refusal, refused := errors.AsType[*hass.Error](err)
	switch {
	case err == nil:
		return nil
	case !refused:
		return setback(0, "Home Assistant is not answering.")
	case refusal.Code == "500":
		return setback(0, "Home Assistant could not pass it on. A phone that uses only local push may be away.")
	case refusal.Code != "400":
		return failure("Home Assistant answered %s.", refusal.Code)
	}
	var config hass.Config
	if s.Core.Call(ctx, "get_config", nil, &config) != nil || config.State != hass.Running {
		return setback(0, "Home Assistant is still starting.")
	}
	return failure("Home Assistant has no action %s. The phone may have been renamed or removed.", strings.Replace(action, "/", ".", 1))
}
