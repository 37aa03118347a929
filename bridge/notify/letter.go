package notify

import (
	"cmp"
	"context"
	"strings"
	"time"
)

const (
	maxTitle  = 240 // bytes; Pushover takes 250 characters
	openLabel = "Open in Codex"
)

// A letter is a notice on its way to one destination, with only what that may be told.
type letter struct {
	Notice
	to       string
	page     string   // linked to when there is no chat
	reminder bool     // it is about a request
	buttons  []button // on a phone
	undoes   *letter  // it withdraws that one

	storageKey string // in pendingBucket; empty if it is in memory only
	enqueuedAt time.Time

	wanted   context.Context // ends when it is no longer worth waiting to send
	delivery *NoticeDelivery // guarded by Service.mu; nil for a withdrawal
	posted   time.Time
	tried    bool // owned by the lane's carrier
}

func newLetter(n Notice, to string) *letter {
	if !n.To.Text {
		n.Text = ""
	}
	n.Title, n.Text = line(n.Title, maxTitle), clip(n.Text, ntfyText)
	return &letter{Notice: n, to: to, page: "scheduled", enqueuedAt: time.Now().UTC()}
}

func (l *letter) heading() string { return cmp.Or(l.Title, "Codex") }

// body begins with the summary, so that no model's text is ever the whole
// message: the companion apps take some messages for commands.
func (l *letter) body(limit int) string { return clip(l.Summary+"\n\n"+l.Text, limit) }

// homeLink returns the link for Home Assistant and its apps, which in the
// add-on is a path, and so works at whichever address they use.
func (s *Service) homeLink(ctx context.Context, l *letter) string {
	if l.Link != "" {
		return l.Link
	}
	place := l.page
	if l.Chat != "" {
		place = "chat/" + l.Chat
	}
	if s.Supervisor == nil {
		return cmp.Or(s.current().Address, strings.TrimSuffix(s.Address(), "/")) + "/#" + strings.Replace(place, "/", "=", 1)
	}
	slug, err := s.Supervisor.Slug(ctx)
	if err != nil { // better no link than no notice
		return ""
	}
	return "/app/" + slug + "/" + place
}

// webLink returns the link for a channel, if an address is known.
func (s *Service) webLink(ctx context.Context, l *letter) string {
	ctx, cancel := context.WithTimeout(ctx, attemptTime/4)
	defer cancel()
	link := s.homeLink(ctx, l)
	if !strings.HasPrefix(link, "/") {
		return link
	}
	var home struct{ External, Cloud, Internal string }
	chosen := s.current().Address
	if chosen == "" && s.Core != nil {
		s.Core.Call(ctx, "network/url", nil, &home)
	}
	if base := cmp.Or(chosen, home.External, home.Cloud, home.Internal); base != "" {
		return base + link
	}
	return ""
}
