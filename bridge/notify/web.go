package notify

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"codexbridge/bridge/tools"
)

// How many bytes of text each service is sent. A byte is at most a character, however they count.
const (
	ntfyText     = 3000 // of 4,095; its JSON, with quotes escaped, must fit in twice that
	pushoverText = 1024
	discordText  = 1400 // of 2,000, beside the summary and the link
)

// discordUserAgent has the format that Discord requires, "DiscordBot (URL, version)", followed by optional metadata.
// The project has no public URL, so this uses a reserved domain that belongs to nobody.
const discordUserAgent = "DiscordBot (https://codex-bridge.invalid, %s) codex-bridge"

var errGone = failure("Discord no longer knows this webhook. Replace the channel with a new one.")

func newClient(transport http.RoundTripper) *http.Client {
	if transport == nil {
		transport = &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	}
	return &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// compose returns the body of the request. No text goes in a header or the address.
func (c *channel) compose(l *letter, link string) (media string, body []byte) {
	var message map[string]any
	switch c.Kind {
	case Pushover:
		form := url.Values{"token": {c.Token}, "user": {c.Recipient}, "title": {l.heading()}, "message": {l.body(pushoverText)}}
		if link != "" {
			form.Set("url", link)
			form.Set("url_title", openLabel)
		}
		return "application/x-www-form-urlencoded", []byte(form.Encode())
	case Ntfy:
		message = map[string]any{"topic": c.Recipient, "title": l.heading(), "message": l.body(ntfyText), "click": link}
		if l.Urgent {
			message["priority"] = 4
		}
	case Discord:
		content := l.Summary
		if quoted := strings.TrimSpace(l.Title + "\n\n" + l.Text); quoted != "" { // in a code block nothing is markup
			content += "\n```\n" + strings.ReplaceAll(clip(quoted, discordText), "```", "'''") + "\n```"
		}
		if link != "" {
			content += "\n<" + link + ">"
		}
		const noPreviews = 4
		message = map[string]any{"content": content, "allowed_mentions": map[string]any{"parse": []string{}}, "flags": noPreviews}
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.Encode(message)
	return "application/json", encoded.Bytes()
}

// A receipt holds what any of the services answers.
type receipt struct {
	ID         string   // ntfy and Discord, on success
	Status     int      // Pushover: 1 on success
	Code       int      // ntfy and Discord, on failure
	Error      string   // ntfy
	Errors     []string // Pushover
	Message    string   // Discord
	RetryAfter float64  `json:"retry_after"` // Discord, in seconds
}

// getEndpoint returns the URL to post to. A Discord URL is stored without an API version, which would select v6.
func (c *channel) getEndpoint() string {
	if c.Kind == Discord {
		return strings.Replace(c.URL, "/api/webhooks/", "/api/v10/webhooks/", 1)
	}
	return c.URL
}

func (s *Service) toChannel(ctx context.Context, c *channel, l *letter) error {
	s.mu.Lock()
	gone := c.gone
	s.mu.Unlock()
	if gone {
		return errGone
	}
	if delay := s.getRetryDelay(c); delay > 0 {
		return setback(delay, "%s has answered 429 (too many requests), so nothing is sent to it for another %s.", c.getServerKey(), max(delay.Round(time.Second), time.Second))
	}
	media, body := c.compose(l, s.webLink(ctx, l))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.getEndpoint(), bytes.NewReader(body))
	if err != nil {
		return failure("The channel's address cannot be used.")
	}
	request.Header.Set("Content-Type", media)
	if c.Kind == Discord {
		request.Header.Set("User-Agent", fmt.Sprintf(discordUserAgent, s.Version))
	}
	if user, password, basic := strings.Cut(c.Token, ":"); c.Kind == Ntfy && basic {
		request.SetBasicAuth(user, password)
	} else if c.Kind == Ntfy && c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := s.web.Do(request)
	if err != nil { // whose outermost layer quotes the address
		return setback(0, "%s could not be reached: %s.", request.URL.Host, c.scrub(errors.Unwrap(err).Error(), l))
	}
	defer response.Body.Close()
	if err = c.judge(request.URL.Host, response, l); err == errGone {
		s.mu.Lock()
		c.gone = true
		s.mu.Unlock()
	}
	if retry, ok := errors.AsType[*undelivered](err); ok && retry.status == Pending && response.StatusCode == http.StatusTooManyRequests {
		s.setRetryDelay(c, retry.wait)
	}
	return err
}

func (c *channel) judge(host string, response *http.Response, l *letter) error {
	var r receipt
	json.NewDecoder(io.LimitReader(response.Body, 64<<10)).Decode(&r)
	status := response.StatusCode
	said := c.scrub(cmp.Or(r.Error, strings.Join(r.Errors, "; "), r.Message, http.StatusText(status)), l)
	switch {
	case status == http.StatusOK && (r.ID != "" || r.Status == 1):
		return nil
	case status < 300:
		return failure("%s answered, but not as %s does. Check the address.", host, c.Kind)
	case status < 400:
		return failure("%s redirects to another address, and redirects are not followed. Give the final one, usually with https.", host)
	case c.Kind == Discord && (status == http.StatusNotFound || status == http.StatusUnauthorized):
		return errGone
	case status >= 500, status == http.StatusTooManyRequests && c.Kind != Pushover: // whose allowance is monthly
		return setback(parseRetryDelay(response, r), "%s answered %d: %s.", host, status, said)
	}
	return failure("%s answered %d: %s.", host, status, said)
}

// scrub makes a server's words fit to show, though they may echo the request.
func (c *channel) scrub(text string, l *letter) string {
	_, password, _ := strings.Cut(c.Token, ":")
	return strings.TrimSuffix(line(tools.Redact(text, []string{c.Token, password, c.Recipient, l.Link}), 300), ".")
}
