//go:build system

package internet_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/oauth2"

	"codexbridge/addon/e2e/internet"
	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/mcp"
	"codexbridge/bridge/transcript"
)

// A provider is an MCP server at mcp.DOMAIN and its strict sign-in service at id.DOMAIN, which rotates refresh tokens.
type provider struct {
	resource, issuer string

	mu              sync.Mutex
	tokenURL        string
	redirects       map[string]string     // by client
	codes           map[string]url.Values // the requests that they answered
	access, refresh string                // the good ones
	scope, needs    string                // what they grant, and what the server wants
	lifetime        int
	outage          bool
	issued          []string
	refreshes       int
}

func (p *provider) set(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

func newProvider(t *testing.T, domain string) *provider {
	p := &provider{
		resource: "https://mcp." + domain + "/mcp", issuer: "https://id." + domain, tokenURL: "https://id." + domain + "/issue",
		redirects: map[string]string{}, codes: map[string]url.Values{}, needs: "read", lifetime: 3600,
	}
	mux := http.NewServeMux()
	route := func(pattern string, serve func(*http.Request) (int, rig.Body)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			p.set(func() {
				status, body := serve(r)
				if w.Header().Set("Content-Type", "application/json"); status == http.StatusFound {
					w.Header().Set("Location", body["to"].(string))
				}
				w.WriteHeader(status)
				json.NewEncoder(w).Encode(body)
			})
		})
	}
	route("GET /about-me", func(*http.Request) (int, rig.Body) {
		return http.StatusOK, rig.Body{"resource": p.resource, "authorization_servers": []string{p.issuer}}
	})
	route("GET id."+domain+"/.well-known/oauth-authorization-server", func(*http.Request) (int, rig.Body) {
		return http.StatusOK, rig.Body{
			"issuer": p.issuer, "authorization_endpoint": p.issuer + "/consent", "token_endpoint": p.tokenURL, "registration_endpoint": p.issuer + "/join",
			"code_challenge_methods_supported": []string{"S256"}, "authorization_response_iss_parameter_supported": true,
		}
	})
	route("POST /join", p.register)
	route("GET /consent", p.consent)
	route("POST /issue", p.issue)
	tools := overHTTP(toolServer(""), false)
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		status, demand := http.StatusOK, ""
		p.set(func() {
			demand = fmt.Sprintf(`Bearer resource_metadata="https://mcp.%s/about-me", scope=%q`, domain, p.needs)
			if r.Header.Get("Authorization") != "Bearer "+p.access {
				status = http.StatusUnauthorized
			} else if !strings.Contains(p.scope, p.needs) {
				status, demand = http.StatusForbidden, demand+`, error="insufficient_scope"`
			}
		})
		if status == http.StatusOK {
			tools.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", demand)
		w.WriteHeader(status)
	})
	web.Serve(t, internet.Public, "mcp."+domain, mux)
	web.Serve(t, internet.Public, "id."+domain, mux)
	return p
}

func (p *provider) register(r *http.Request) (int, rig.Body) {
	var client struct {
		Redirects []string `json:"redirect_uris"`
	}
	if json.NewDecoder(r.Body).Decode(&client) != nil || len(client.Redirects) != 1 {
		return http.StatusBadRequest, rig.Body{"error": "invalid_redirect_uri"}
	}
	id := rand.Text()
	p.redirects[id] = client.Redirects[0]
	return http.StatusCreated, rig.Body{"client_id": id, "token_endpoint_auth_method": "none"}
}

func (p *provider) consent(r *http.Request) (int, rig.Body) {
	asked, code := r.URL.Query(), rand.Text()
	if asked.Get("redirect_uri") != p.redirects[asked.Get("client_id")] || asked.Get("resource") != p.resource || asked.Get("code_challenge_method") != "S256" {
		return http.StatusBadRequest, rig.Body{"error": "invalid_request"}
	}
	p.codes[code] = asked
	return http.StatusFound, rig.Body{"to": asked.Get("redirect_uri") + "?" + url.Values{"code": {code}, "state": {asked.Get("state")}, "iss": {p.issuer}}.Encode()}
}

func (p *provider) issue(r *http.Request) (int, rig.Body) {
	asked := p.codes[r.FormValue("code")]
	delete(p.codes, r.FormValue("code"))
	client, secret, basic := r.BasicAuth()
	if !basic {
		client, secret = r.FormValue("client_id"), r.FormValue("client_secret")
	}
	switch kind := r.FormValue("grant_type"); {
	case p.outage:
		return http.StatusServiceUnavailable, rig.Body{"error": "temporarily_unavailable"}
	case p.redirects[client] == "" || client == "by-hand" && secret != "client-Secret-1":
		return http.StatusUnauthorized, rig.Body{"error": "invalid_client"}
	case r.FormValue("resource") != p.resource:
		return http.StatusBadRequest, rig.Body{"error": "invalid_target"}
	case kind == "authorization_code" && oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) == asked.Get("code_challenge"):
		p.scope = asked.Get("scope")
	case kind == "refresh_token" && r.FormValue("refresh_token") == p.refresh:
		p.refreshes++
	default:
		return http.StatusBadRequest, rig.Body{"error": "invalid_grant"}
	}
	p.access, p.refresh = rand.Text(), rand.Text()
	p.issued = append(p.issued, p.access, p.refresh)
	return http.StatusOK, rig.Body{"token_type": "Bearer", "access_token": p.access, "refresh_token": p.refresh, "expires_in": p.lifetime}
}

// consented visits a sign-in page as a browser would, and returns the address that it ends on.
func consented(t *testing.T, page string) string {
	t.Helper()
	request, err := http.NewRequest(http.MethodGet, page, nil)
	rig.Check(t, err)
	response, err := new(http.Transport).RoundTrip(request)
	rig.Check(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusFound {
		t.Fatalf("%s answered %s", page, response.Status)
	}
	return response.Header.Get("Location")
}

func TestOAuthFromDiscoveryToRefresh(t *testing.T) {
	h := startHub(t)
	p, path := newProvider(t, "notes.example"), serverPath("notes")
	begin := func(redirect string) string {
		t.Helper()
		return consented(t, rig.Decode[mcp.McpSignIn](t, h.Post(path+"/sign-in", rig.Body{"redirect": redirect}).Text).URL)
	}
	finish := func(address string) rig.Reply {
		return h.Do(http.MethodPost, "api/mcp/callback", rig.Body{"address": address})
	}
	refreshes := func() (n int) {
		p.set(func() { n = p.refreshes })
		return n
	}
	h.expect(h.Post("api/mcp/servers", rig.Body{"name": "notes", "url": p.resource, "credential": rig.Body{"kind": "oauth"}}), mcp.SignedOut)

	// The sign-in service cannot send the bridge to a private address, nor a code to another issuer.
	inside := web.Serve(t, internet.Private, "inside.example", http.NotFoundHandler())
	for tokenURL, cause := range map[string]string{"https://inside.example/issue": "not a public web address", "http://id.notes.example/issue": "HTTPS"} {
		p.set(func() { p.tokenURL = tokenURL })
		reply := h.Do(http.MethodPost, path+"/sign-in", rig.Body{})
		if reply.StatusCode == http.StatusOK {
			reply = finish(consented(t, rig.Decode[mcp.McpSignIn](t, reply.Text).URL))
		}
		contains(t, tokenURL, reply.Refused(http.StatusServiceUnavailable).Message, cause)
	}
	if p.set(func() { p.tokenURL = p.issuer + "/issue" }); inside.Connections() > 0 {
		t.Error("the private address was dialled")
	}
	contains(t, "another issuer", finish(strings.Replace(begin(""), "id.notes", "id.other", 1)).Refused(http.StatusServiceUnavailable).Message, "issuer")

	replaced, address := begin(""), begin("")
	finish(replaced).Refused(http.StatusNotFound)
	finish(strings.Replace(address, "state=", "state=x", 1)).Refused(http.StatusNotFound)
	contains(t, "half an address", finish("http://localhost:47193/callback").Refused(http.StatusBadRequest).Message, "whole address")
	h.expect(finish(" "+strings.TrimPrefix(address, "http://")+"\n").OK(), mcp.Ready)
	finish(address).Refused(http.StatusNotFound)
	h.Patch(path+"/tools", rig.Body{"all": "allow"})
	chat := h.NewChat(nil)
	h.call(chat, "notes.hello", transcript.Completed, "Hello, Bearer [redacted]")

	// A token that is refused is renewed, and the rotated one outlives a restart.
	p.set(func() { p.access, p.lifetime = "revoked", 10 })
	h.call(chat, "notes.hello", transcript.Completed, "Hello, Bearer [redacted]")
	if refreshes() != 1 {
		t.Errorf("%d refreshes, want 1", refreshes())
	}
	h.Stop()
	chat = h.Start().Open(chat.ID)
	p.set(func() { p.outage, p.lifetime = true, 3600 }) // the token still works, but is about to expire
	h.call(chat, "notes.hello", transcript.Failed, "could not be renewed", "temporarily_unavailable")
	p.set(func() { p.outage = false })
	h.call(chat, "notes.hello", transcript.Completed, "Hello")
	if refreshes() != 2 {
		t.Errorf("%d refreshes, want 2", refreshes())
	}

	// More rights are asked for by a redirect, which brings no cookie.
	p.set(func() { p.needs = "write" })
	h.call(chat, "notes.hello", transcript.Failed, "wants more rights")
	h.expect(h.Get(path), mcp.SignedOut)
	arrival := strings.TrimPrefix(begin(h.URL+"/api/mcp/callback"), h.URL+"/")
	contains(t, "the callback", rig.NewClient(t, h.URL).Get(arrival).Text, "signed in to notes")
	h.call(chat, "notes.hello", transcript.Completed, "Hello")
	p.set(func() {
		contains(t, "the scope", p.scope, "read", "write")
		p.access, p.refresh, p.redirects["by-hand"] = "revoked", "revoked", "http://localhost:47193/callback"
	})
	h.call(chat, "notes.hello", transcript.Failed, "Sign in again")
	h.expect(h.Get(path), mcp.SignedOut)

	// A client that was registered by hand signs in from the command line.
	h.Patch(path, rig.Body{"credential": rig.Body{"kind": "oauth", "clientId": "by-hand", "clientSecret": "client-Secret-1"}})
	typed, keyboard := io.Pipe()
	login := rig.Spawn(t, nil, typed, programs.Bridge, "--data", h.Data, "mcp", "login", "notes")
	rig.Eventually(t, "the sign-in page", func() bool { return strings.Contains(login.Stderr.String(), "Paste") })
	words := strings.Fields(login.Stderr.String())
	fmt.Fprintln(keyboard, consented(t, words[slices.IndexFunc(words, func(word string) bool { return strings.Contains(word, "by-hand") })]))
	keyboard.Close()
	contains(t, "mcp login", login.Result(), "Ready.")
	p.set(func() { p.access = "revoked" })
	h.call(chat, "notes.hello", transcript.Completed, "Hello")
	var issued []string
	p.set(func() { issued = slices.Clone(p.issued) })
	h.keeps(chat, append(issued, "client-Secret-1")...)
}
