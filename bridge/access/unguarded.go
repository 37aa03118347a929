package access

import (
	"net/netip"
	"net/url"

	"codexbridge/bridge/problem"
)

// CheckUnpaired is all the guard that there is while pairing is off. It keeps
// other sites out: they can neither send their own Origin nor, by DNS
// rebinding, be heard under a name of their own.
func CheckUnpaired(caller Caller) error {
	host := (&url.URL{Host: caller.Host}).Hostname()
	if _, err := netip.ParseAddr(host); err != nil && host != "localhost" {
		return problem.New(problem.Forbidden, "bad_host", "With pairing off, open Codex Bridge by its IP address or as localhost.")
	}
	if origin := caller.Origin; origin != "" && origin != "http://"+caller.Host && origin != "https://"+caller.Host {
		return problem.New(problem.Forbidden, "cross_site", "Another site cannot use Codex Bridge.")
	}
	return nil
}
