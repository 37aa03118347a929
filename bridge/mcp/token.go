package mcp

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"codexbridge/bridge/egress"
	"codexbridge/bridge/problem"
)

const (
	codeSignIn    = "sign_in"
	oauthPatience = 20 * time.Second
	// early is how long before its expiry a token is replaced.
	early = 30 * time.Second
)

var errSignIn = failure(codeSignIn, "The sign-in to the server has expired or was revoked. Sign in again under Settings, MCP servers.")

// A grant is what a sign-in leaves: the tokens, and all that a refresh needs.
type grant struct {
	Access  string    `json:"access"`
	Refresh string    `json:"refresh,omitempty"`
	Expiry  time.Time `json:"expiry,omitzero"`

	TokenURL     string           `json:"tokenUrl"`
	Style        oauth2.AuthStyle `json:"style"`
	ClientID     string           `json:"clientId"`
	ClientSecret string           `json:"clientSecret,omitempty"`
	Resource     string           `json:"resource"`
	Scopes       []string         `json:"scopes,omitempty"`
}

func (g grant) with(token *oauth2.Token) *grant {
	g.Access, g.Refresh, g.Expiry = token.AccessToken, cmp.Or(token.RefreshToken, g.Refresh), token.Expiry
	return &g
}

func (l *link) grant() (held *grant) {
	l.locked(func(saved *server) error { held = saved.Grant; return nil })
	return held
}

// heldToken never refreshes.
func (l *link) heldToken() string {
	if held := l.grant(); held != nil {
		return held.Access
	}
	return l.to.Credential.Token
}

// token returns an access token other than the refused one. A refresh is not
// cancelled with its call, since the reply may hold the only good refresh token.
func (l *link) token(refused string) (string, error) {
	l.server.refreshing.Lock()
	defer l.server.refreshing.Unlock()
	held := l.grant()
	switch {
	case held == nil, held.Access == refused && held.Refresh == "":
		return "", errSignIn
	case held.Access != refused && (held.Refresh == "" || held.Expiry.IsZero() || time.Until(held.Expiry) > early):
		return held.Access, nil
	}
	// Unlike the library's own refresh, this one can name the resource, as MCP requires.
	request := clientcredentials.Config{
		ClientID: held.ClientID, ClientSecret: held.ClientSecret, TokenURL: held.TokenURL, AuthStyle: held.Style,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {held.Refresh}, "resource": {held.Resource}},
	}
	client := l.oauthClient()
	defer client.CloseIdleConnections()
	token, err := request.Token(context.WithValue(l.service.life, oauth2.HTTPClient, client))
	var next *grant
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); err == nil {
		next = held.with(token)
	} else if !ok || refusal.ErrorCode != "invalid_grant" && refusal.ErrorCode != "invalid_client" {
		return "", oauthFailure("The sign-in could not be renewed", err)
	}
	err = l.service.with(l.to.Name, func(saved *server) error {
		if saved.Grant != held {
			return errCut
		}
		renewed := saved.record
		renewed.Grant = next
		return l.service.save(saved, renewed)
	})
	if err != nil || next == nil {
		return "", cmp.Or[error](err, errSignIn)
	}
	return next.Access, nil
}

// oauthClient reaches what a server names for its sign-in: public hosts, and those at its own pinned addresses.
func (l *link) oauthClient() *http.Client {
	dial := egress.Public()
	if len(l.to.Pins) > 0 {
		dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := egress.Pinned(l.to.Pins)(ctx, network, address)
			host, _, _ := net.SplitHostPort(address)
			if refusal, ok := errors.AsType[*problem.Problem](err); ok && refusal.Code == egress.Changed && host != l.to.address().Hostname() {
				return egress.Public()(ctx, network, address)
			}
			return conn, err
		}
	}
	client := dial.Client()
	client.Timeout = oauthPatience
	client.Transport.(*http.Transport).RegisterProtocol("http", noPlainHTTP{})
	return client
}

type noPlainHTTP struct{}

func (noPlainHTTP) RoundTrip(request *http.Request) (*http.Response, error) {
	return nil, failure("plain_http", "%s was named without https://, which a sign-in needs.", request.URL.Host)
}

// oauthFailure leaves out the body of a token endpoint's reply, which may hold tokens that are not yet known as secrets.
func oauthFailure(what string, err error) error {
	if known, ok := errors.AsType[*problem.Problem](err); ok {
		return failure(known.Code, "%s. %s", what, known.Message)
	}
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return failure("oauth_failed", "%s: the sign-in service answered %s.", what, problem.Quote(cmp.Or(refusal.ErrorCode, refusal.Response.Status)))
	}
	return failure("oauth_failed", "%s: %s.", what, problem.DescribeCause(err))
}
