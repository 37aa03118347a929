package egress

import (
	"net/netip"
	"slices"

	"code.dny.dev/ssrf"
)

// A class says who may be sent to an address.
type class int

const (
	refused class = iota
	local         // a server that a person has acknowledged
	public
)

// never holds what would otherwise pass for local or public.
var never = []netip.Prefix{
	netip.MustParsePrefix("172.30.32.2/31"),      // the Supervisor and its resolver
	netip.MustParsePrefix("172.30.32.4/30"),      // its other plugins
	netip.MustParsePrefix("fd0c:ac1e:2100::/48"), // its IPv6 network, where nothing has a fixed place
	// Clouds' metadata services, apart from those that are link-local.
	netip.MustParsePrefix("168.63.129.16/32"),
	netip.MustParsePrefix("fd00:ec2::/32"),
	netip.MustParsePrefix("fd20:ce::254/128"),
	netip.MustParsePrefix("fd00:c1::a9fe:a9fe/128"),
}

// reserved knows IANA's special ranges, among them NAT64, 6to4 and Teredo, which all embed IPv4.
var reserved = ssrf.New()

// classify takes the networks that this machine is on. A public address in one
// of those is the machine itself or a neighbour, behind the same firewall.
func classify(address netip.Addr, links []netip.Prefix) class {
	holds := func(p netip.Prefix) bool { return p.Contains(address) }
	switch {
	case !address.IsValid(), address.Zone() != "", address.Is4In6(), isatap(address), slices.ContainsFunc(never, holds):
		return refused
	case address.IsPrivate():
		return local
	case reserved.SafeAddr(address) != nil, slices.ContainsFunc(links, holds):
		return refused
	}
	return public
}

// isatap reports whether an address ends in an IPv4 one to tunnel to (RFC 5214, 6.1).
func isatap(address netip.Addr) bool {
	b := address.As16()
	return address.Is6() && b[8]&^3 == 0 && b[9] == 0 && b[10] == 0x5e && b[11] == 0xfe
}
