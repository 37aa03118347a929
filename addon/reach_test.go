package addon

import (
	"net"
	"slices"
	"strings"
	"testing"

	"rsc.io/qr"

	"codexbridge/bridge/api"
	"codexbridge/bridge/cli"
)

func TestTheLANGetsALinkForEachAddressAndAQRCodeOfTheFirst(t *testing.T) {
	reach := Reach{URL: "http://desk.example/"}
	urls := reach.addresses(&net.TCPAddr{IP: net.IPv6unspecified, Port: 81})
	if len(urls) != len(networkAddresses())+2 || urls[0] != reach.URL || urls[len(urls)-1] != "http://127.0.0.1:81/" {
		t.Fatalf("the addresses are %q", urls)
	}
	server := api.Server{Desktop: &api.Desktop{NoPairing: true, Addresses: func() []string { return urls }}}
	link, err := server.NewLink("")
	if err != nil {
		t.Fatal(err)
	}
	var printed strings.Builder
	cli.PrintLink(&printed, link)
	lines := strings.Split(printed.String(), "\n")
	for i, url := range urls {
		if strings.TrimSpace(lines[i]) != url {
			t.Errorf("line %d is %q, not %s", i, lines[i], url)
		}
	}
	const indent, margin = 4, 3
	code, _ := qr.Encode(reach.URL, qr.L)
	for y := range code.Size {
		row := []rune(lines[len(urls)+1+(y+margin)/2])[indent+margin:]
		for x := range code.Size {
			light := slices.Contains([]rune{'█', []rune("▀▄")[(y+margin)%2]}, row[x])
			if light == code.Black(x, y) {
				t.Fatalf("the QR code is wrong at %d, %d:\n%s", x, y, &printed)
			}
		}
	}
}
