// Package egress decides which addresses the bridge dials for a model, a
// server or a page. A name is looked up once for each connection, and the
// addresses that were checked are the ones that are dialled, so neither a
// redirect nor a changed DNS answer gains anything.
//
// An address is public, local (RFC 1918 or unique-local) or always refused:
// loopback, link-local, metadata, the Supervisor's, and every other special one.
package egress

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"codexbridge/bridge/problem"
)

// The codes of a refusal.
const (
	Refused = "address_refused"
	Changed = "address_changed" // a local name has left its pinned addresses
)

const patience = 15 * time.Second

// A Dial opens a connection, or refuses with a problem.
type Dial func(ctx context.Context, network, address string) (net.Conn, error)

// Public dials hosts whose addresses are all public: on the given ports, or with none, on any.
func Public(ports ...uint16) Dial {
	return checked(func(host string, port uint16, place Place) error {
		if place.Local {
			return refusal("%s is not a public web address.", host)
		}
		if len(ports) > 0 && !slices.Contains(ports, port) {
			return refusal("%s:%d is not a public web address: its port is not allowed.", host, port)
		}
		return nil
	})
}

// Pinned dials local hosts that have none but these addresses.
func Pinned(pins []netip.Addr) Dial {
	return checked(func(host string, _ uint16, place Place) error {
		if !place.Local || slices.ContainsFunc(place.Addresses, func(a netip.Addr) bool { return !slices.Contains(pins, a) }) {
			return problem.New(problem.Forbidden, Changed, "%s is now at %s, which is not the address that was approved.", host, place)
		}
		return nil
	})
}

// Client returns a client that connects only through d: it uses no proxy and follows no redirect.
func (d Dial) Client() *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			DialContext: d, TLSHandshakeTimeout: patience, IdleConnTimeout: 30 * time.Second, MaxResponseHeaderBytes: 64 << 10,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// A Place is where a host is.
type Place struct {
	Addresses []netip.Addr // IPv4 first
	Local     bool         // if not, it is public
}

func (p Place) String() string { return strings.Trim(fmt.Sprint(p.Addresses), "[]") }

// Locate looks a host up. It refuses one whose addresses are not all public or all local.
func Locate(ctx context.Context, host string) (Place, error) {
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if ctx.Err() != nil {
		return Place{}, ctx.Err()
	} else if err != nil {
		return Place{}, problem.New(problem.Invalid, "host_unknown", "No address was found for %s. Check the name.", host)
	}
	links, err := ownLinks()
	if err != nil {
		return Place{}, fmt.Errorf("list this machine's addresses: %w", err)
	}
	return locate(host, addresses, links)
}

func locate(host string, addresses []netip.Addr, links []netip.Prefix) (place Place, err error) {
	for i, address := range addresses {
		address = address.Unmap() // as the resolver may write any IPv4 address
		class := classify(address, links)
		if class == refused {
			return Place{}, refusal("%s is not a public web address, and is never allowed: it leads to this machine, its own link, the Supervisor or a reserved range.", host)
		}
		if i > 0 && place.Local != (class == local) {
			return Place{}, refusal("%s is not a public web address: some of its addresses are local.", host)
		}
		place = Place{append(place.Addresses, address), class == local}
	}
	// With no public IPv6 address of its own, as in the add-on's container, a machine gets out through
	// address translation, and cannot tell the devices of its home from the rest of the internet.
	if !place.Local && !slices.ContainsFunc(links, func(p netip.Prefix) bool { return p.Addr().Is6() && classify(p.Addr(), nil) == public }) {
		if place.Addresses = slices.DeleteFunc(place.Addresses, netip.Addr.Is6); len(place.Addresses) == 0 {
			return Place{}, refusal("%s has only IPv6 addresses, which from here cannot be told from those of your own network. It needs an IPv4 address.", host)
		}
	}
	slices.SortStableFunc(place.Addresses, func(a, b netip.Addr) int { return a.BitLen() - b.BitLen() })
	return place, nil
}

func ownLinks() (links []netip.Prefix, err error) {
	own, err := net.InterfaceAddrs()
	for _, address := range own {
		if link, err := netip.ParsePrefix(address.String()); err == nil {
			links = append(links, link)
		}
	}
	return links, err
}

func checked(allow func(host string, port uint16, place Place) error) Dial {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		host, service, _ := net.SplitHostPort(address)
		port, err := strconv.ParseUint(service, 10, 16)
		if err != nil {
			return nil, refusal("%s is not a public web address.", address)
		}
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		place, err := Locate(ctx, host)
		if err == nil {
			err = allow(host, uint16(port), place)
		}
		if err != nil {
			return nil, err
		}
		var failures []error
		for _, address := range place.Addresses {
			dialer := net.Dialer{Timeout: patience / time.Duration(min(len(place.Addresses), 3))}
			conn, err := dialer.DialContext(ctx, network, netip.AddrPortFrom(address, uint16(port)).String())
			if err == nil {
				return conn, nil
			}
			failures = append(failures, err)
		}
		return nil, errors.Join(failures...)
	}
}

func refusal(format string, args ...any) error {
	return problem.New(problem.Forbidden, Refused, format, args...)
}
