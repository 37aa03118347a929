package mcp

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"codexbridge/bridge/problem"
)

const (
	// nowhere is the redirect when none can reach the bridge, as behind ingress, whose cookie is
	// not sent along from another site. Its page fails to load, and the person pastes its address.
	nowhere    = "http://localhost:47193/callback"
	signInLife = 15 * time.Minute
)

// McpSignIn is the page on which a person signs in to a server.
type McpSignIn struct {
	URL      string `json:"url"`
	Redirect string `json:"redirect" jsonschema:"where the browser is sent afterwards"`
}

// A signIn is one run of the SDK's flow, which waits in its middle for a person.
type signIn struct {
	cancel context.CancelFunc
	page   chan string
	reply  chan *auth.AuthorizationResult
	done   chan struct{}
	err    error  // set before done closes
	state  string // empty except while it waits; guarded by Service.mu
}

var errNoSignIn = problem.New(problem.NotFound, "no_sign_in", "That sign-in is not waiting any more: it was finished, replaced, or took over 15 minutes. Begin again.")

// SignIn discovers the server's sign-in service, registers with it, and returns the page to open.
// The redirect, which may be empty, is the bridge's callback as the browser reaches it.
func (s *Service) SignIn(ctx context.Context, name, redirect string) (McpSignIn, error) {
	redirect = cmp.Or(redirect, nowhere)
	if _, err := parseURL(redirect); err != nil {
		return McpSignIn{}, invalid("bad_url", "The redirect must be a plain http:// or https:// address.")
	}
	flow := &signIn{page: make(chan string, 1), reply: make(chan *auth.AuthorizationResult, 1), done: make(chan struct{})}
	err := s.with(name, func(saved *server) error {
		if state, words := s.obstacle(saved); state == Off {
			return problem.New(problem.Conflict, "mcp_off", "%s", words)
		} else if saved.Credential.Kind != OAuth {
			return problem.New(problem.Conflict, "not_oauth", "The server %s is not set to use OAuth.", name)
		}
		if saved.signIn != nil {
			saved.signIn.cancel()
		}
		l, demand := saved.link, saved.demand
		life, cancel := context.WithTimeout(l.life, signInLife)
		flow.cancel, saved.signIn = cancel, flow
		s.spawn(func() {
			defer close(flow.done)
			defer cancel()
			if err := l.signIn(life, flow, redirect, demand); life.Err() != nil && err != nil {
				flow.err = errNoSignIn
			} else if known, ok := errors.AsType[*problem.Problem](err); ok {
				flow.err = failure(known.Code, "%.600s", s.Secrets().Redact(known.Message))
			} else {
				flow.err = err
			}
		})
		return nil
	})
	if err != nil {
		return McpSignIn{}, err
	}
	select {
	case page := <-flow.page:
		return McpSignIn{page, redirect}, nil
	case <-flow.done:
		return McpSignIn{}, flow.err
	case <-ctx.Done():
		flow.cancel()
		return McpSignIn{}, ctx.Err()
	}
}

// FinishSignIn takes the address that the browser was sent to, whose state proves which sign-in it ends. It works once.
func (s *Service) FinishSignIn(ctx context.Context, address string) (McpServer, error) {
	_, query, _ := strings.Cut(strings.TrimSpace(address), "?")
	query, _, _ = strings.Cut(query, "#")
	values, _ := url.ParseQuery(query)
	if refusal := values.Get("error"); refusal != "" {
		return McpServer{}, invalid("sign_in_refused", "The sign-in service answered %s. Begin again.", problem.Quote(refusal))
	}
	reply := &auth.AuthorizationResult{Code: values.Get("code"), State: values.Get("state"), Iss: values.Get("iss")}
	if reply.Code == "" || reply.State == "" {
		return McpServer{}, invalid("bad_address", "Paste the whole address of the page that the sign-in ended on. It holds code= and state=.")
	}
	name, flow := s.claim(reply.State)
	if flow == nil {
		return McpServer{}, errNoSignIn
	}
	flow.reply <- reply
	if <-flow.done; flow.err != nil {
		return McpServer{}, flow.err
	}
	return s.settle(ctx, name)
}

func (s *Service) claim(state string) (name string, _ *signIn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, saved := range s.servers {
		if flow := saved.signIn; flow != nil && subtle.ConstantTimeCompare([]byte(flow.state), []byte(state)) == 1 {
			flow.state = ""
			return name, flow
		}
	}
	return "", nil
}

// signIn runs the whole flow, and saves its grant.
func (l *link) signIn(ctx context.Context, flow *signIn, redirect string, demand []string) error {
	var won *grant
	var resource string
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: redirect, Client: l.oauthClient(), RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		ScopeFilter: func(scopes []string) []string {
			if held := l.grant(); held != nil && demand != nil { // more rights, not other ones
				return slices.Concat(held.Scopes, scopes)
			}
			return scopes
		},
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			page, err := url.Parse(args.URL)
			if err != nil || page.Scheme != "https" {
				return nil, errors.New("its page is not at an https:// address")
			}
			resource = page.Query().Get("resource")
			l.locked(func(*server) error { flow.state = page.Query().Get("state"); return nil })
			flow.page <- args.URL
			select {
			case reply := <-flow.reply:
				return reply, nil
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		},
		NewTokenSource: func(_ context.Context, used *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			won = grant{
				TokenURL: used.Endpoint.TokenURL, Style: used.Endpoint.AuthStyle, ClientID: used.ClientID, ClientSecret: used.ClientSecret,
				Resource: resource, Scopes: used.Scopes,
			}.with(token)
			return oauth2.StaticTokenSource(token), nil
		},
	}
	defer config.Client.CloseIdleConnections()
	l.identify(config)
	if err := l.authorize(ctx, config, demand); err != nil {
		if resource == "" && l.to.Credential.ClientID == "" && strings.Contains(err.Error(), "regist") {
			return failure("oauth_failed", "The server does not let Codex Bridge register by itself (%.200v). Give it a client ID from its provider, or use a token.", err)
		}
		return oauthFailure("The sign-in failed", err)
	}
	return l.locked(func(saved *server) error {
		next := saved.record
		next.Grant, saved.fault, saved.demand = won, nil, nil
		if err := l.service.save(saved, next); err != nil {
			return err
		}
		l.service.relink(saved) // a session may belong to the account that was signed in before
		return nil
	})
}

// identify has the flow use the saved client, or else register one.
func (l *link) identify(config *auth.AuthorizationCodeHandlerConfig) {
	saved := l.to.Credential
	if saved.ClientID == "" {
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "Codex Bridge", RedirectURIs: []string{config.RedirectURL}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
		return
	}
	config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: saved.ClientID}
	if saved.ClientSecret != "" {
		config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: saved.ClientSecret}
	}
}

// authorize starts from the server's demand, or from what it answers a stranger.
func (l *link) authorize(ctx context.Context, config *auth.AuthorizationCodeHandlerConfig, demand []string) error {
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return err
	}
	probe, err := http.NewRequest(http.MethodPost, l.to.URL, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	if err != nil {
		return err
	}
	if demand == nil {
		probe.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		probing, cancel := context.WithTimeout(ctx, oauthPatience)
		defer cancel()
		response, err := l.send(probing, probe, "")
		if err != nil {
			return err
		}
		response.Body.Close()
		demand = response.Header.Values("WWW-Authenticate")
	}
	return handler.Authorize(ctx, probe, &http.Response{
		StatusCode: http.StatusUnauthorized, Header: http.Header{"Www-Authenticate": demand}, Body: http.NoBody,
	})
}
