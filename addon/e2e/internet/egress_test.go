//go:build system

package internet_test

import (
	"errors"
	"net/http"
	"net/netip"
	"testing"

	"codexbridge/addon/e2e/internet"
	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/egress"
	"codexbridge/bridge/problem"
)

// outcome fetches a URL on a new connection, and returns the status or the refusal's code.
func outcome(t *testing.T, dial egress.Dial, url string) string {
	t.Helper()
	response, err := dial.Client().Get(url)
	if refusal, ok := errors.AsType[*problem.Problem](err); ok {
		return refusal.Code
	}
	rig.Check(t, err)
	response.Body.Close()
	return response.Status
}

func TestOnlyCheckedAddressesAreDialled(t *testing.T) {
	page := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	site := web.Serve(t, internet.Public, "site.example", page)
	router := web.Serve(t, internet.Private, "router.example", page)
	neighbour := web.Serve(t, internet.OnLink, "neighbour.example", page)
	printer := web.Serve(t, internet.Private, "printer.example", page)
	web.Serve(t, internet.Public, "detour.example", http.RedirectHandler("http://router.example/", http.StatusFound))
	web.Point("mixed.example", site.Address, router.Address)
	answers := []netip.Addr{site.Address}
	web.Answer("fickle.example", func() (first []netip.Addr) {
		first, answers = answers, []netip.Addr{router.Address}
		return first
	})

	public, pinned := egress.Public(), egress.Pinned([]netip.Addr{printer.Address})
	for _, step := range []struct {
		dial      egress.Dial
		url, want string
	}{
		{public, "https://site.example", "200 OK"},
		{egress.Public(443), "http://site.example", egress.Refused},
		{public, "https://router.example", egress.Refused},
		{public, "http://" + router.Address.String(), egress.Refused},
		{public, "http://[::ffff:" + router.Address.String() + "]", egress.Refused},
		{public, "https://neighbour.example", egress.Refused},
		{public, "https://mixed.example", egress.Refused},
		{public, "https://detour.example", "302 Found"},
		{public, "https://fickle.example", "200 OK"},
		{public, "https://fickle.example", egress.Refused},
		{public, "https://nowhere.example", "host_unknown"},
		{pinned, "http://printer.example", "200 OK"},
		{pinned, "http://router.example", egress.Changed},
		{pinned, "http://site.example", egress.Changed},
	} {
		if got := outcome(t, step.dial, step.url); got != step.want {
			t.Errorf("%s: %s, want %s", step.url, got, step.want)
		}
	}
	if reached := router.Connections() + neighbour.Connections(); reached > 0 || printer.Connections() != 1 {
		t.Errorf("refused hosts had %d connections, and the pinned one %d", reached, printer.Connections())
	}
}
