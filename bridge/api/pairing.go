package api

import (
	"context"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/labstack/echo/v5"

	"codexbridge/bridge/access"
)

// Pairing is a one-time code, as a browser hands it in.
type Pairing struct {
	Code string `json:"code"`
}

const sessionKey = "session"

// sessionOf returns the caller's session, which is empty on the control socket and while pairing is off.
func sessionOf(c *echo.Context) access.Session {
	session, _ := c.Get(sessionKey).(access.Session)
	return session
}

func (s *Server) callerOf(r *http.Request) access.Caller {
	caller := access.Caller{Host: r.Host, Origin: r.Header.Get("Origin")}
	if s.Ingress != nil {
		caller.Claim = r.Header.Get("X-Remote-User-Id")
	}
	return caller
}

// cookieName differs by port and by scheme, because browsers share a host's cookies across both.
func cookieName(r *http.Request) string {
	return fmt.Sprintf("codex_bridge_%08x", crc32.ChecksumIEEE([]byte(r.Header.Get("X-Forwarded-Proto")+r.Host)))
}

// setCookie gives no Path, so browsers scope the cookie to this api/ folder,
// under whatever prefix. With a life of zero it goes when the browser closes.
func setCookie(c *echo.Context, token string, life time.Duration) {
	c.SetCookie(&http.Cookie{
		Name: cookieName(c.Request()), Value: token, MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: strings.HasPrefix(c.Request().Header.Get("Origin"), "https://"),
	})
}

func (s *Server) pair(c *echo.Context, in Pairing) (none, error) {
	if s.Ingress != nil {
		return none{}, errNoLinks
	}
	peer, _ := netip.ParseAddr(c.RealIP())
	token, err := s.Gate.Pair(in.Code, s.callerOf(c.Request()), peer, c.Request().UserAgent())
	if err == nil {
		s.Changes.Note("devices")
		setCookie(c, token, access.SessionLife)
	}
	return none{}, err
}

// requirePairing admits a paired browser, and ends its request if the pairing is revoked meanwhile.
func (s *Server) requirePairing(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c *echo.Context) error {
		request, token := c.Request(), ""
		if s.Desktop != nil && s.Desktop.NoPairing {
			if err := access.CheckUnpaired(s.callerOf(request)); err != nil {
				return err
			}
			return next(c)
		}
		if cookie, err := request.Cookie(cookieName(request)); err == nil {
			token = cookie.Value
		}
		pass, err := s.Gate.Enter(token, s.callerOf(request))
		if err != nil {
			return err
		}
		defer pass.Leave()
		ctx, cancel := context.WithCancel(request.Context())
		defer cancel()
		defer context.AfterFunc(pass.Valid, cancel)()
		c.Set(sessionKey, pass.Session)
		c.SetRequest(request.WithContext(ctx))
		defer c.SetRequest(request)
		return next(c)
	}
}
