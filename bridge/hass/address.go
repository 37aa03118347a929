package hass

import (
	"errors"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	hostName  = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]*$`)
	localName = regexp.MustCompile(`^[^.]+$|\.(local|lan|home|internal|home\.arpa)\.?$`)
	tokenForm = regexp.MustCompile(`^[!-~]+$`)
	shared    = netip.MustParsePrefix("100.64.0.0/10") // where VPNs number their members
)

// ParseAddress reads a web address as people type it. With no scheme it is
// HTTP on the local network and HTTPS anywhere else, so that a guess never
// sends a secret across the internet in the clear. An error does not quote it.
func ParseAddress(text string) (*url.URL, error) {
	text = strings.Trim(text, " \t\r\n\"'<>")
	if !strings.Contains(text, "://") {
		text = "//" + text
	}
	address, err := url.Parse(text)
	if err != nil || !slices.Contains([]string{"", "http", "https", "ws", "wss"}, address.Scheme) {
		return nil, errors.New("it is not a web address")
	}
	if address.User != nil {
		return nil, errors.New("it must not hold a user name or password")
	}
	if strings.Count(address.Host, ":") > 1 && address.Host[0] != '[' { // or its last group would be taken for the port
		return nil, errors.New("an IPv6 address needs square brackets around it")
	}
	address.Host, address.Scheme = strings.ToLower(address.Host), strings.Replace(address.Scheme, "ws", "http", 1)
	local := localName.MatchString(address.Hostname())
	if ip, err := netip.ParseAddr(address.Hostname()); err == nil {
		local = ip.IsPrivate() || ip.IsLoopback() || ip.IsLinkLocalUnicast() || shared.Contains(ip)
	} else if !hostName.MatchString(address.Hostname()) || address.Hostname() == "http" || address.Hostname() == "https" { // as in http//host
		return nil, errors.New("it names no host")
	}
	if address.Scheme == "" && local && address.Port() != "443" {
		address.Scheme = "http"
	} else if address.Scheme == "" {
		address.Scheme = "https"
	}
	return address, nil
}

// At returns a client of the Home Assistant that people open at address, which
// may be that of any of its pages. The token must be an administrator's.
func At(address, token string) (*Core, error) {
	home, err := ParseAddress(address)
	if err != nil {
		return nil, errors.New("the address of Home Assistant must be like http://homeassistant.local:8123, but " + err.Error())
	}
	token = strings.TrimPrefix(strings.Trim(token, " \t\r\n\"'"), "Bearer ")
	if token == "" {
		return nil, errors.New("there is no token: in Home Assistant, create a long-lived access token on your profile's Security tab")
	} else if !tokenForm.MatchString(token) {
		return nil, errors.New("the token holds a space, a line break or a foreign character: copy it again")
	}
	origin := (&url.URL{Scheme: home.Scheme, Host: home.Host}).String()
	return &Core{URL: origin + "/api/websocket", API: origin + "/api", Token: token, address: origin}, nil
}
