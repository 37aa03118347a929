package api

import (
	"github.com/labstack/echo/v5"
	"rsc.io/qr"

	"codexbridge/bridge/access"
)

// Desktop is what a server outside Home Assistant knows of itself.
type Desktop struct {
	Fingerprint, PublicKey string
	NoPairing              bool
	Addresses              func() []string // where the panel can be opened, each with a final slash
	TunnelFault            func() string   // nil without a tunnel
}

// HostIdentity tells one computer's bridge from another's.
type HostIdentity struct {
	Fingerprint string `json:"fingerprint" jsonschema:"of its Ed25519 key"`
}

// HostStatus is how the computer is reached.
type HostStatus struct {
	HostIdentity
	PublicKey   string `json:"publicKey" jsonschema:"as a line of authorized_keys"`
	NoPairing   bool   `json:"noPairing"`
	Tunnel      bool   `json:"tunnel"`
	TunnelFault string `json:"tunnelFault,omitempty"`
}

// Device is a paired browser.
type Device struct {
	access.Session
	Current bool `json:"current,omitempty" jsonschema:"it is the caller"`
}

// DeviceName names a paired browser.
type DeviceName struct {
	Name string `json:"name"`
}

// Link opens the panel and pairs one browser, once, at any of its addresses.
type Link struct {
	URL         string        `json:"url" jsonschema:"at the first address"`
	Addresses   []LinkAddress `json:"addresses"`
	Fingerprint string        `json:"fingerprint"`
}

// LinkAddress is a link at one address.
type LinkAddress struct {
	URL string   `json:"url"`
	QR  []string `json:"qr" jsonschema:"the rows of its QR code, with # for dark and no margin"`
}

func (s *Server) deviceRoutes() []route {
	return []route{
		get("GET /api/identity", "On a desktop: the host's fingerprint", func(*echo.Context) (HostIdentity, error) {
			host, err := s.host(nil)
			return host.HostIdentity, err
		}).openTo(anyone),
		get("GET /api/host", "On a desktop: the host's key and its tunnel", s.host),
		call("POST /api/pair", "Exchange a one-time code for the session cookie", s.pair).openTo(anyone),
		get("POST /api/links", "Make a one-time pairing link", func(c *echo.Context) (Link, error) {
			return s.NewLink(sessionOf(c).ID)
		}),
		get("GET /api/sessions", "List the paired browsers", func(c *echo.Context) ([]Device, error) {
			devices := []Device{}
			for _, session := range s.Gate.List() {
				devices = append(devices, Device{session, session.ID == sessionOf(c).ID})
			}
			return devices, nil
		}),
		call("PATCH /api/sessions/:id", "Name a paired browser", func(c *echo.Context, in DeviceName) (none, error) {
			defer s.Changes.Note("devices")
			return none{}, s.Gate.Rename(deviceID(c), in.Name)
		}),
		act("DELETE /api/sessions/:id", "Unpair a browser; the id current means the caller", func(c *echo.Context) error {
			defer s.Changes.Note("devices")
			return s.Gate.Revoke(deviceID(c))
		}),
	}
}

func deviceID(c *echo.Context) string {
	if c.Param("id") == "current" {
		return sessionOf(c).ID
	}
	return c.Param("id")
}

func (s *Server) host(*echo.Context) (HostStatus, error) {
	d := s.Desktop
	if d == nil {
		return HostStatus{}, errNoLinks
	}
	host := HostStatus{HostIdentity: HostIdentity{d.Fingerprint}, PublicKey: d.PublicKey, NoPairing: d.NoPairing, Tunnel: d.TunnelFault != nil}
	if host.Tunnel {
		host.TunnelFault = d.TunnelFault()
	}
	return host, nil
}

// NewLink puts the code in the fragment, which reaches no server's log. The
// issuer is the session that asks for it, if one does.
func (s *Server) NewLink(issuer string) (Link, error) {
	if s.Desktop == nil {
		return Link{}, errNoLinks
	}
	link, fragment := Link{Fingerprint: s.Desktop.Fingerprint}, ""
	if !s.Desktop.NoPairing { // or anyone could make a pairing that outlasts the debugging
		fragment = "#pair=" + s.Gate.NewCode(issuer)
	}
	for _, address := range s.Desktop.Addresses() {
		code, err := qr.Encode(address+fragment, qr.L)
		if err != nil {
			return Link{}, err
		}
		rows := make([]string, code.Size)
		for y := range rows {
			for x := range code.Size {
				rows[y] += map[bool]string{true: "#", false: "."}[code.Black(x, y)]
			}
		}
		link.Addresses = append(link.Addresses, LinkAddress{address + fragment, rows})
	}
	link.URL = link.Addresses[0].URL
	return link, nil
}
