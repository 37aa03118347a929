package api

import (
	"net/netip"

	"github.com/labstack/echo/v5"

	"codexbridge/bridge/access"
	"codexbridge/bridge/problem"
)

// ingressPeer is the Supervisor. Every other add-on can reach the port too.
var ingressPeer = netip.MustParseAddr("172.30.32.2")

var (
	errNotIngress = problem.New(problem.Forbidden, "not_ingress", "Open Codex from Home Assistant's sidebar.")
	errNoLinks    = problem.New(problem.Conflict, "no_links", "The add-on has no pairing links. Open Codex from Home Assistant's sidebar.")
	errNoIngress  = problem.New(problem.Conflict, "no_ingress", "This bridge is not a Home Assistant add-on. Pair with the link from `codex-bridge pair`.")
)

// Proof is a challenge's secret, handed in after its event has been fired.
type Proof struct {
	Secret string `json:"secret"`
}

// requireIngress goes by the socket's address, never by a header. The
// container's own health check comes over loopback.
func requireIngress(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c *echo.Context) error {
		from, _ := netip.ParseAddrPort(c.Request().RemoteAddr)
		if peer := from.Addr().Unmap(); peer == ingressPeer || peer.IsLoopback() && c.Request().URL.Path == "/healthz" {
			return next(c)
		}
		return errNotIngress
	}
}

func (s *Server) challenge(c *echo.Context) (access.Challenge, error) {
	if s.Ingress == nil {
		return access.Challenge{}, errNoIngress
	}
	return s.Ingress.Challenge(c.Request().Context())
}

func (s *Server) prove(c *echo.Context, in Proof) (none, error) {
	if s.Ingress == nil {
		return none{}, errNoIngress
	}
	token, err := s.Ingress.Prove(c.Request().Context(), in.Secret, s.callerOf(c.Request()))
	if err == nil {
		setCookie(c, token, 0)
	}
	return none{}, err
}

func (s *Server) printCode(c *echo.Context) error {
	if s.Ingress == nil {
		return errNoIngress
	}
	return s.Ingress.PrintCode(c.Request().Context(), s.callerOf(c.Request()))
}

func (s *Server) redeem(c *echo.Context, in Pairing) (Pairing, error) {
	if s.Ingress == nil {
		return Pairing{}, errNoIngress
	}
	token, next, err := s.Ingress.Redeem(c.Request().Context(), in.Code, s.callerOf(c.Request()))
	if err == nil {
		setCookie(c, token, 0)
	}
	return Pairing{next}, err
}
