package egress

import (
	"math/rand/v2"
	"net/netip"
	"strings"
	"testing"
)

var links = []netip.Prefix{
	netip.MustParsePrefix("93.184.215.7/24"), netip.MustParsePrefix("2a02:1:2:3::9/64"), netip.MustParsePrefix("192.168.1.5/24"),
}

func TestAddressClasses(t *testing.T) {
	for _, rule := range []struct {
		name      string
		want      class
		addresses string
	}{
		{"public", public, "1.1.1.1 93.184.216.34 172.15.255.255 172.32.0.0 100.128.0.1 2606:4700::1111 2a02:1:2:4::1"},
		{"RFC 1918", local, "10.0.0.1 172.16.0.1 172.31.255.254 192.168.1.5 192.168.1.20"},
		{"Home Assistant and other add-ons", local, "172.30.32.1 172.30.33.4"},
		{"unique-local", local, "fc00::1 fd12:3456::1"},
		{"loopback and unspecified", refused, "127.0.0.1 127.8.9.1 0.0.0.0 0.1.2.3 ::1 ::"},
		{"link-local", refused, "169.254.0.1 fe80::1 fe80::1%eth0 fd12:3456::1%eth0 fec0::1"},
		{"metadata", refused, "169.254.169.254 100.100.100.200 168.63.129.16 192.0.0.192 fd00:ec2::254 fd20:ce::254 fd00:c1::a9fe:a9fe"},
		{"the Supervisor", refused, "172.30.32.2 172.30.32.3 172.30.32.6 fd0c:ac1e:2100::2"},
		{"this machine and its link", refused, "93.184.215.7 93.184.215.1 2a02:1:2:3::9 2a02:1:2:3:a:b:c:d"},
		{"shared, reserved and documentation", refused, "100.64.0.1 198.18.0.1 192.0.2.1 203.0.113.1 240.0.0.1 2001:db8::1 3fff::1"},
		{"multicast and broadcast", refused, "224.0.0.251 255.255.255.255 ff02::fb ff0e::1"},
		{"embedded IPv4", refused, `::ffff:1.1.1.1 ::ffff:10.0.0.1 ::10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::10.0.0.1
			2002:a00:1::1 2001:0:4136:e378::1 2606:4700::5efe:10.0.0.1 2606:4700::200:5efe:1.1.1.1 fd12::5efe:127.0.0.1`},
	} {
		for address := range strings.FieldsSeq(rule.addresses) {
			if got := classify(netip.MustParseAddr(address), links); got != rule.want {
				t.Errorf("%s: %s has class %d, want %d", rule.name, address, got, rule.want)
			}
		}
	}
}

func TestAHostHasOneClass(t *testing.T) {
	for addresses, want := range map[string]string{
		"2606:4700::1111 1.1.1.1": "public", "::ffff:1.1.1.1": "public", "fd12::1 10.0.0.1": "local", "::ffff:10.0.0.1": "local",
		"1.1.1.1 10.0.0.1": "refused", "10.0.0.1 1.1.1.1": "refused", "1.1.1.1 127.0.0.1": "refused", "::ffff:127.0.0.1": "refused",
	} {
		var found []netip.Addr
		for address := range strings.FieldsSeq(addresses) {
			found = append(found, netip.MustParseAddr(address))
		}
		place, err := locate("host", found, links)
		got := map[bool]string{true: "local", false: "public"}[place.Local]
		if err != nil {
			got = "refused"
		}
		if got != want || err == nil && !place.Addresses[0].Is4() {
			t.Errorf("%s: %s at %v, want %s with IPv4 first", addresses, got, place.Addresses, want)
		}
	}
}

func TestPublicIPv6IsDialledOnlyWhereTheNeighboursAreKnown(t *testing.T) {
	container := []netip.Prefix{
		netip.MustParsePrefix("172.30.33.4/23"), netip.MustParsePrefix("fd0c:ac1e:2100::9/48"), netip.MustParsePrefix("fe80::9/64"), netip.MustParsePrefix("::1/128"),
	}
	for _, test := range []struct {
		links       []netip.Prefix
		found, want string
	}{
		{container, "2a02:1:2:3::20", ""}, {container, "2a02:1:2:3::20 1.1.1.1", "1.1.1.1"}, {container, "fd12::1", "fd12::1"},
		{links, "2606:4700::1111", "2606:4700::1111"}, {links, "2a02:1:2:3::20", ""},
	} {
		var found []netip.Addr
		for address := range strings.FieldsSeq(test.found) {
			found = append(found, netip.MustParseAddr(address))
		}
		if place, err := locate("host", found, test.links); place.String() != test.want || (err != nil) != (test.want == "") {
			t.Errorf("from %v, %s leads to %q, %v", test.links, test.found, place, err)
		}
	}
}

func TestOnlyGlobalUnicastIsPublic(t *testing.T) {
	random := rand.NewChaCha8([32]byte{7})
	for i := range 100_000 {
		raw := make([]byte, 4+i%2*12)
		random.Read(raw)
		address, _ := netip.AddrFromSlice(raw)
		if class := classify(address, nil); class != refused && (!address.IsGlobalUnicast() || address.IsPrivate() != (class == local)) {
			t.Fatalf("%s has class %d", address, class)
		}
	}
}
