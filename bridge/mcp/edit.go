package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

const maxServers = 32

// NewMcpServer is a remote server, by its URL, or an isolated one, by its package.
type NewMcpServer struct {
	RequestID  string         `json:"requestId,omitempty" jsonschema:"chosen by the client; a repeat with the same id adds nothing"`
	Name       string         `json:"name"`
	URL        string         `json:"url,omitempty"`
	Local      bool           `json:"local,omitempty" jsonschema:"acknowledges a server on the local network, and pins its addresses"`
	Credential *McpCredential `json:"credential,omitempty"`
	Package    string         `json:"package,omitempty"`
	Digest     string         `json:"digest,omitempty" jsonschema:"of the package's revision that was reviewed"`
}

// McpChange names what is to change about a server.
type McpChange struct {
	Paused           *bool          `json:"paused,omitempty"`
	URL              string         `json:"url,omitempty" jsonschema:"on another host or port, every tool is denied again"`
	Local            bool           `json:"local,omitempty" jsonschema:"acknowledges a local server, and pins its present addresses"`
	Credential       *McpCredential `json:"credential,omitempty"`
	KeepCredential   bool           `json:"keepCredential,omitempty" jsonschema:"send the saved one to the new URL"`
	RemoveCredential bool           `json:"removeCredential,omitempty" jsonschema:"blocks the server until it has another"`
	Digest           string         `json:"digest,omitempty" jsonschema:"moves an isolated server to that revision, paused and with every tool denied"`
}

// McpPolicies sets the policy of every tool that is listed now, and then of single ones.
type McpPolicies struct {
	All   McpPolicy            `json:"all,omitempty"`
	Tools map[string]McpPolicy `json:"tools,omitempty"`

	ToolsVersion string `json:"toolsVersion,omitempty" jsonschema:"the server's toolsVersion that was reviewed; if it is outdated, allow and ask are refused"`
}

var errKind = invalid("bad_server", "A server has either a URL, with its credential, or a package, with its digest.")

func (s *Service) on() error {
	if !s.options.Enabled {
		return problem.New(problem.Conflict, "mcp_off", "MCP servers are switched off. %s", switchOn("enable_mcp"))
	}
	return nil
}

// Add saves a server with every tool denied, and checks it. One that cannot be reached is saved all the same.
func (s *Service) Add(ctx context.Context, in NewMcpServer) (McpServer, error) {
	r := record{Name: strings.TrimSpace(in.Name), RequestID: in.RequestID, Package: in.Package}
	if err := cmp.Or(s.on(), checkName(r.Name)); err != nil {
		return McpServer{}, err
	}
	if (in.URL == "") == (in.Package == "") || len(in.RequestID) > 128 {
		return McpServer{}, errKind
	}
	edit, err := s.prepare(ctx, r, McpChange{URL: in.URL, Local: in.Local, Credential: in.Credential, Digest: in.Digest})
	if err == nil {
		err = edit(&r)
	}
	if err == nil {
		err = s.insert(r)
	}
	if err != nil {
		return McpServer{}, err
	}
	return s.settle(ctx, r.Name)
}

func (s *Service) insert(r record) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, other := range s.servers {
		switch {
		case name == r.Name && r.RequestID != "" && other.RequestID == r.RequestID:
			return nil
		case name == r.Name:
			return problem.New(problem.Conflict, "name_taken", "There is already a server named %s.", name)
		case folded(name) == folded(r.Name):
			return problem.New(problem.Conflict, "name_taken", "Codex could not tell %s from the server %s. Choose another name.", r.Name, name)
		}
	}
	if len(s.servers) >= maxServers {
		return problem.New(problem.Conflict, "too_many", "Up to %d servers can be saved. Remove one first.", maxServers)
	}
	if err := s.options.DB.Update(func(tx store.Tx) error { return records.Put(tx, r.Name, r) }); err != nil {
		return err
	}
	s.servers[r.Name] = &server{record: r}
	s.relink(s.servers[r.Name])
	s.publish()
	return nil
}

// Change ends the server's calls and sessions, and unless it only pauses or resumes, checks it again.
func (s *Service) Change(ctx context.Context, name string, in McpChange) (McpServer, error) {
	var was record
	if err := cmp.Or(s.on(), s.with(name, func(saved *server) error { was = saved.record; return nil })); err != nil {
		return McpServer{}, err
	}
	edit, err := s.prepare(ctx, was, in)
	if err != nil {
		return McpServer{}, err
	}
	onlyPause := in == McpChange{Paused: in.Paused}
	err = s.with(name, func(saved *server) error {
		next := saved.record
		if err := edit(&next); err != nil || onlyPause && next.Paused == saved.Paused {
			return err
		}
		if err := s.save(saved, next); err != nil {
			return err
		}
		if s.relink(saved); !onlyPause {
			saved.fault, saved.demand = nil, nil
			s.publish()
		}
		return nil
	})
	switch {
	case err != nil:
		return McpServer{}, err
	case onlyPause:
		return s.Get(name)
	}
	return s.settle(ctx, name)
}

// prepare does the slow checks of a change to r, and returns the edit, which is made under the lock.
func (s *Service) prepare(ctx context.Context, r record, in McpChange) (edit func(*record) error, err error) {
	var address, revision string
	var pins []netip.Addr
	var credential McpCredential
	switch remote := in != (McpChange{Paused: in.Paused, Digest: in.Digest}); {
	case r.Package != "" && remote, r.Package == "" && in.Digest != "":
		err = errKind
	case in.Credential != nil && (in.KeepCredential || in.RemoveCredential), in.KeepCredential && in.RemoveCredential:
		err = invalid("bad_credential", "Choose one: keep, replace or remove the credential.")
	case r.Package != "" && (in.Digest != "" || r.Digest == ""):
		revision, err = s.revisionOf(r.Package, in.Digest)
	case in.Credential != nil:
		credential, err = in.Credential.cleaned()
	}
	if err == nil && (in.URL != "" || in.Local) {
		address, pins, err = s.admit(ctx, cmp.Or(in.URL, r.URL), in.Local)
	}
	return func(next *record) error {
		was := *next
		if in.Paused != nil {
			next.Paused = *in.Paused
		}
		if address != "" {
			next.URL, next.Pins = address, pins
		}
		if revision != "" && (in.Digest != was.Digest || revision != was.Revision) {
			next.Revision, next.Digest, next.Paused = revision, in.Digest, true
		}
		if next.origin() != was.origin() || next.Digest != was.Digest {
			next.Identity, next.listing, next.Policies = rand.Text(), listing{}, nil
			next.Versions = nil
		}
		switch {
		case in.Credential != nil:
			next.Credential, next.Grant = credential, nil
		case in.RemoveCredential && was.Credential.kind() == NoAuth:
			return invalid("bad_credential", "This server has no credential to remove.")
		case in.RemoveCredential:
			next.Credential, next.Grant = McpCredential{Kind: was.Credential.Kind}, nil
		case next.URL == was.URL, was.Credential.kind() == NoAuth, was.Credential.removed():
		case !in.KeepCredential:
			return problem.New(problem.Conflict, "choose_credential", "With a new URL, choose whether to keep, replace or remove the credential.")
		default:
			next.Grant = nil // its tokens were issued for the old URL
		}
		if _, err := netip.ParseAddr(next.address().Hostname()); next.Credential.Kind == OAuth && (err == nil || next.address().Scheme != "https") {
			return invalid("bad_credential", "OAuth needs a server with https:// and a host name. Use a token or a header for this one.")
		}
		return nil
	}, err
}

// Permit sets policies, which counts as a review of those tools. It holds for the next call, and Codex learns of it at a chat's next turn.
func (s *Service) Permit(name string, in McpPolicies) (McpServer, error) {
	if err := s.on(); err != nil {
		return McpServer{}, err
	}
	if err := s.with(name, func(saved *server) error { return s.permit(saved, in) }); err != nil {
		return McpServer{}, err
	}
	return s.Get(name)
}

func (s *Service) permit(saved *server, in McpPolicies) error {
	next := saved.record
	next.Policies = map[string]McpPolicy{}
	if in.All == "" {
		maps.Copy(next.Policies, saved.Policies)
	} else {
		for _, tool := range saved.Tools {
			next.Policies[tool.Name] = in.All
		}
	}
	for tool, policy := range in.Tools {
		if !saved.has(tool) {
			return problem.New(problem.NotFound, "not_found", "The server %s has no tool named %.80q.", saved.Name, tool)
		}
		next.Policies[tool] = policy
	}
	for _, policy := range slices.AppendSeq([]McpPolicy{cmp.Or(in.All, Deny)}, maps.Values(in.Tools)) {
		if !slices.Contains(policy.Values(), policy) {
			return invalid("bad_policy", "A tool's policy is allow, ask or deny.")
		}
	}
	if err := saved.checkToolsVersion(in); err != nil {
		return err
	}
	next.Versions = saved.markReviewed(in)
	return s.save(saved, next)
}

// Remove ends the server's calls and forgets it, with its credential and policies. It works while MCP is off.
func (s *Service) Remove(name string) error {
	return s.with(name, func(saved *server) error {
		err := s.options.DB.Update(func(tx store.Tx) error { return cmp.Or(records.Delete(tx, name), store.MarkWasted(tx)) })
		if err == nil {
			saved.link.cut(errCut)
			delete(s.servers, name)
			s.publish()
		}
		return err
	})
}
