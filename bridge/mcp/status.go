package mcp

import (
	"maps"
	"slices"

	"codexbridge/bridge/egress"
	"codexbridge/bridge/worker"
)

// McpOverview is what is switched on, saved and on offer.
type McpOverview struct {
	Enabled  bool                   `json:"enabled"`
	Local    bool                   `json:"local" jsonschema:"servers on the local network are allowed"`
	Stdio    bool                   `json:"stdio" jsonschema:"the catalogue's isolated servers are allowed"`
	Servers  []McpServer            `json:"servers" jsonschema:"without their tools"`
	Packages []worker.WorkerPackage `json:"packages"`
	Limits   string                 `json:"limits" jsonschema:"what an isolated server can reach"`
	Redirect string                 `json:"redirect" jsonschema:"where a sign-in ends when no redirect can reach the bridge"`
}

// McpServer is a saved server, without its secrets.
type McpServer struct {
	Name      string   `json:"name"`
	State     McpState `json:"state"`
	Status    string   `json:"status" jsonschema:"the state, in plain words"`
	Error     string   `json:"error,omitempty" jsonschema:"of the last attempt to reach it"`
	Paused    bool     `json:"paused"`
	Origin    string   `json:"origin,omitempty" jsonschema:"its URL without the path"`
	Addresses []string `json:"addresses,omitempty" jsonschema:"to which a local server is pinned"`
	Auth      McpAuth  `json:"auth"`
	Headers   []string `json:"headers,omitempty" jsonschema:"their names"`
	Package   string   `json:"package,omitempty"`
	Revision  string   `json:"revision,omitempty"`
	Digest    string   `json:"digest,omitempty"`

	ToolCount    int       `json:"toolCount"`
	Permitted    int       `json:"permitted" jsonschema:"how many tools are not denied"`
	ChangedCount int       `json:"changedCount,omitempty" jsonschema:"how many tools have changed and await review"`
	Instructions string    `json:"instructions,omitempty" jsonschema:"what the server tells the model"`
	Tools        []McpTool `json:"tools,omitempty"`
	ToolsVersion string    `json:"toolsVersion,omitempty" jsonschema:"identifies the definitions in tools; send it when setting policies"`
}

// McpTool is a tool in its server's own words.
type McpTool struct {
	Name        string    `json:"name"`
	Title       string    `json:"title,omitempty"`
	Description string    `json:"description,omitempty"`
	ReadOnly    bool      `json:"readOnly,omitempty" jsonschema:"the server's claim, on which nothing depends"`
	Destructive bool      `json:"destructive,omitempty" jsonschema:"the server's claim, on which nothing depends"`
	Policy      McpPolicy `json:"policy"`
	Changed     bool      `json:"changed,omitempty" jsonschema:"its description or schema has changed, so it asks; setting its policy clears this"`
	Schema      string    `json:"schema,omitempty" jsonschema:"the JSON Schema of its arguments; only while changed"`
}

// McpState is how a server stands.
type McpState string

const (
	Ready        McpState = "ready"
	Connecting   McpState = "connecting"
	Connected    McpState = "connected"
	Failed       McpState = "failed"
	Moved        McpState = "moved"
	Off          McpState = "off"
	Paused       McpState = "paused"
	SignedOut    McpState = "signedOut"
	NoCredential McpState = "noCredential"
	Review       McpState = "review"
)

// Values lists the states.
func (McpState) Values() []McpState {
	return []McpState{Ready, Connecting, Connected, Failed, Moved, Off, Paused, SignedOut, NoCredential, Review}
}

// List reads no server's tools and connects to nothing.
func (s *Service) List() (McpOverview, error) {
	packages, err := s.options.Workers.Packages()
	all := McpOverview{
		Enabled: s.options.Enabled, Local: s.options.Local, Stdio: s.options.Stdio,
		Servers: []McpServer{}, Packages: packages, Limits: worker.Limits, Redirect: nowhere,
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(s.servers)) {
		all.Servers = append(all.Servers, s.summary(s.servers[name]))
	}
	return all, err
}

// Get returns a server with its stored tools.
func (s *Service) Get(name string) (shown McpServer, err error) {
	err = s.with(name, func(saved *server) error {
		shown = s.summary(saved)
		shown.Instructions = saved.Instructions
		shown.ToolsVersion = saved.computeToolsVersion()
		for _, t := range saved.Tools {
			tool := McpTool{
				Name: t.Name, Title: t.Title, Description: t.Description, ReadOnly: t.ReadOnly, Destructive: t.Destructive,
				Policy: saved.policy(t.Name), Changed: saved.needsToolReview(t.Name),
			}
			if tool.Changed {
				tool.Schema = string(t.Schema)
			}
			shown.Tools = append(shown.Tools, tool)
		}
		return nil
	})
	return shown, err
}

func (s *Service) summary(saved *server) McpServer {
	shown := McpServer{
		Name: saved.Name, Paused: saved.Paused, Origin: saved.origin(), Auth: saved.Credential.kind(),
		Package: saved.Package, Revision: saved.Revision, Digest: saved.Digest, ToolCount: len(saved.Tools),
	}
	shown.State, shown.Status = s.state(saved)
	if saved.fault != nil {
		shown.Error = saved.fault.Message
	}
	for _, pin := range saved.Pins {
		shown.Addresses = append(shown.Addresses, pin.String())
	}
	for _, header := range saved.Credential.Headers {
		shown.Headers = append(shown.Headers, header.Name)
	}
	for _, tool := range saved.Tools {
		if saved.policy(tool.Name) != Deny {
			shown.Permitted++
		}
		if saved.needsToolReview(tool.Name) {
			shown.ChangedCount++
		}
	}
	return shown
}

// obstacle says why no chat is offered the server's tools, or nothing.
func (s *Service) obstacle(saved *server) (McpState, string) {
	switch {
	case !s.options.Enabled:
		return Off, "Off, because MCP servers are switched off."
	case len(saved.Pins) > 0 && !s.options.Local:
		return Off, "Off, because local servers are switched off. " + switchOn("enable_local_mcp")
	case saved.Package != "" && !s.options.Stdio:
		return Off, "Off, because isolated servers are switched off. " + switchOn("enable_stdio_mcp")
	case saved.fault != nil && slices.Contains(needsReview, saved.fault.Code):
		return Review, "Paused until you review its package again."
	case saved.Credential.removed():
		return NoCredential, "Blocked until it has a credential again."
	case saved.Credential.Kind == OAuth && saved.Grant == nil:
		return SignedOut, "Waiting for you to sign in."
	case saved.Paused:
		return Paused, "Paused in every chat and task."
	}
	return "", ""
}

func (s *Service) state(saved *server) (McpState, string) {
	state, words := s.obstacle(saved)
	switch {
	case saved.link.checked != nil:
		return Connecting, "Connecting…"
	case state != "" && (state != Paused || saved.fault == nil):
		return state, words
	case saved.fault == nil && saved.link.kept.Load().usable():
		return Connected, "Connected."
	case saved.fault == nil:
		return Ready, "Ready. It connects when a chat needs it."
	case saved.fault.Code == egress.Changed:
		return Moved, "Its address has changed, and waits for your approval."
	case saved.fault.Code == codeSignIn:
		return SignedOut, "Waiting for you to sign in again."
	}
	return Failed, "The last attempt to reach it failed."
}
