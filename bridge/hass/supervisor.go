package hass

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
)

// Supervisor is the API that the Supervisor offers an add-on.
type Supervisor struct {
	URL   string
	Token string
	HTTP  *http.Client // optional

	hasSocket bool
	slug      atomic.Pointer[string]
}

// TakeSupervisor returns this add-on's Supervisor. It takes the token out of
// the environment, under both of its names, so that no child can inherit it.
func TakeSupervisor() *Supervisor {
	s := &Supervisor{URL: "http://supervisor"}
	for _, name := range []string{"SUPERVISOR_TOKEN", "HASSIO_TOKEN"} {
		s.Token = cmp.Or(s.Token, os.Getenv(name))
		os.Unsetenv(name)
	}
	transport := socketTransport{
		coreSocket:       unixSocket(os.Getenv("HOMEASSISTANT_API_SOCKET")),
		supervisorSocket: unixSocket(os.Getenv("SUPERVISOR_SOCKET")),
		hasToken:         s.Token != "",
	}
	s.HTTP = &http.Client{Transport: transport, CheckRedirect: direct.CheckRedirect}
	s.hasSocket = transport.supervisorSocket != ""
	return s
}

// HasAccess reports whether the add-on was given a socket or a token.
func (s *Supervisor) HasAccess() bool { return s.hasSocket || s.Token != "" }

// Core returns a client that reaches Core through its own socket or the Supervisor's proxy.
func (s *Supervisor) Core() *Core {
	return &Core{URL: s.URL + "/core/websocket", API: s.URL + "/core/api", Token: s.Token, HTTP: s.HTTP}
}

// ShowInSidebar switches the add-on's sidebar entry on.
func (s *Supervisor) ShowInSidebar(ctx context.Context) error {
	return s.ask(ctx, http.MethodPost, "options", `{"ingress_panel":true}`, nil)
}

// Slug returns the add-on's name as installed, which begins with its repository's. It asks once.
func (s *Supervisor) Slug(ctx context.Context) (string, error) {
	if slug := s.slug.Load(); slug != nil {
		return *slug, nil
	}
	var info struct{ Slug string }
	if err := s.ask(ctx, http.MethodGet, "info", "", &info); err != nil {
		return "", err
	}
	s.slug.Store(&info.Slug)
	return info.Slug, nil
}

// ask calls one of the routes about the add-on itself.
func (s *Supervisor) ask(ctx context.Context, method, action, body string, data any) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, s.URL+"/addons/self/"+action, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + s.Token}, "Content-Type": {"application/json"}}
	response, err := cmp.Or(s.HTTP, direct).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply := struct {
		Result, Message string
		Data            any
	}{Data: data}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&reply) != nil || reply.Result != "ok" {
		return fmt.Errorf("the Supervisor answered %s", cmp.Or(reply.Message, response.Status))
	}
	return nil
}
