package egress

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
)

// Whatever a resolver answers, all that would be dialled is of the one class that the place claims. Nothing is dialled here.
func FuzzAddresses(f *testing.F) {
	for _, seed := range []string{
		"1.1.1.1 2606:4700::1111", "10.0.0.1 fd12::1", "1.1.1.1 10.0.0.1", "::ffff:127.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::1",
		"2606:4700::5efe:10.0.0.1", "172.30.32.2", "100.64.0.1", "fd12::1%eth0", "93.184.215.1", "2a02:1:2:3::20",
	} {
		f.Add(seed, true)
	}
	prefixes := func(text string) (all []netip.Prefix) {
		for word := range strings.FieldsSeq(text) {
			all = append(all, netip.MustParsePrefix(word))
		}
		return all
	}
	own := prefixes("93.184.215.7/24 2a02:1:2:3::9/64")
	// Written from IANA's registries and the Supervisor's layout, not from the code.
	special := prefixes(`0.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 192.0.0.0/24 192.0.2.0/24 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24
		224.0.0.0/3 172.30.32.2/32 172.30.32.3/32 ::/3 2001::/32 2001:db8::/32 2002::/16 4000::/2 8000::/2 fe00::/7`)
	f.Fuzz(func(t *testing.T, answer string, hasIPv6 bool) {
		var found []netip.Addr
		for word := range strings.FieldsSeq(answer) {
			if address, err := netip.ParseAddr(word); err == nil {
				found = append(found, address)
			}
		}
		links := own[:1]
		if hasIPv6 {
			links = own
		}
		place, err := locate("host", found, links)
		if err != nil {
			return
		}
		for _, address := range found {
			address = address.Unmap()
			holds := func(p netip.Prefix) bool { return p.Contains(address) }
			if address.Zone() != "" || address.IsPrivate() != place.Local || slices.ContainsFunc(slices.Concat(special, links), holds) {
				t.Errorf("%s passes, in %+v", address, place)
			}
			if dialled := slices.Contains(place.Addresses, address); dialled != (address.Is4() || hasIPv6 || place.Local) {
				t.Errorf("%s is dialled: %t", address, dialled)
			}
		}
	})
}
