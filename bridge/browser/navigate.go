package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"codexbridge/bridge/problem"
)

const (
	maxAddress = 8192
	// stragglers is how long a page that can be read is given for its pictures and the like.
	stragglers = 3 * time.Second
	policy     = "only public http and https addresses load, on ports 80 and 443, and never Home Assistant's"
)

// scheme tells "mailto:x" from "example.com:443".
var scheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:(\D|$)`)

// webAddress takes an address as people write it. Which hosts may be reached is the proxy's affair.
func webAddress(text string) (string, error) {
	if text = strings.TrimSpace(text); len(text) > maxAddress {
		return "", fmt.Errorf("an address holds %d characters", maxAddress)
	}
	if !scheme.MatchString(text) {
		text = "https://" + strings.TrimPrefix(text, "//")
	}
	// Chromium is more forgiving than Go about what follows the host, such as a lone percent sign.
	parsed, err := url.Parse(origin(text))
	switch {
	case err == nil && parsed.Scheme != "http" && parsed.Scheme != "https":
		return "", fmt.Errorf("%s: addresses are refused: %s", parsed.Scheme, policy)
	case err != nil || parsed.Hostname() == "":
		return "", fmt.Errorf("%.200q is not a web address, such as https://example.com/page", text)
	case parsed.User != nil:
		return "", errors.New("an address cannot hold a user name or a password")
	}
	return text, nil
}

var origin = regexp.MustCompile(`^[^:]*:(//[^/?#\\]*)?`).FindString

// siteOf returns an address's host, and port if it names one.
func siteOf(address string) string {
	_, site, _ := strings.Cut(origin(address), "//")
	return site
}

func (s *session) navigate(ctx context.Context, address string) (finding, error) {
	var reply struct {
		ErrorText  string
		IsDownload bool
	}
	before := s.page.now().documents
	if err := s.call(ctx, "Page.navigate", object{"url": address}, &reply); err != nil {
		return finding{}, err
	}
	switch {
	case reply.IsDownload:
		return finding{}, errors.New("this address is a file and not a page, and the browser downloads nothing")
	case reply.ErrorText == "net::ERR_ABORTED":
		return finding{}, errors.New("this address gave no page to show")
	case reply.ErrorText != "":
		// Only the error page tells at which address a chain of redirects has failed.
		for s.page.now().documents == before && s.pause(ctx, glance, s.page.changed) == nil {
		}
		return finding{}, s.unreachable(cmp.Or(s.page.now().unreachable, address), reply.ErrorText)
	}
	return s.arrive(ctx)
}

// arrive waits for whatever page is on its way, and says where the tab is.
func (s *session) arrive(ctx context.Context) (finding, error) {
	for {
		before := s.page.now()
		place, err := s.script(ctx, request{Action: "place"})
		if err != nil {
			return place, err
		}
		if now := s.page.now(); now == before && (!now.loading || !now.parsed.IsZero() && time.Since(now.parsed) > stragglers) {
			if now.unreachable != "" {
				return place, s.unreachable(now.unreachable, "it sent no page that the browser accepts")
			}
			if now.loading {
				s.page.note("Parts of the page are still loading.")
			}
			return place, nil
		}
		if err := s.pause(ctx, 2*glance, s.page.changed); err != nil {
			return place, err
		}
	}
}

// unreachable prefers the proxy's reason to Chromium's.
func (s *session) unreachable(address, reason string) error {
	failure := s.proxy.failure(siteOf(address))
	if cause, ok := errors.AsType[*problem.Problem](failure); refused(failure) || strings.HasPrefix(reason, "net::ERR_UNSAFE_") {
		return fmt.Errorf("%.300s is refused: %s", address, policy)
	} else if ok {
		reason = cause.Message
	} else if failure != nil {
		reason = failure.Error()
	} else if strings.HasPrefix(reason, "net::ERR_CERT_") {
		reason = "its certificate cannot be trusted (" + reason + ")"
	}
	return fmt.Errorf("%.300s could not be loaded: %s", address, reason)
}

// place is the head of a result.
func (f finding) place() string {
	place := fmt.Sprintf("Title: %s\nAddress: %s", f.Title, f.Address)
	if f.Status >= 400 {
		place += fmt.Sprintf("\nHTTP status: %d", f.Status)
	}
	return place
}

// shown says where the tab is, without waiting. Chromium's error page is no page.
func (s *session) shown(ctx context.Context) (finding, error) {
	if address := s.page.now().unreachable; address != "" {
		return finding{}, fmt.Errorf("no page is shown, since %.300s did not load; navigate to another", address)
	}
	return s.script(ctx, request{Action: "measure"})
}
