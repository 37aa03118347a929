package mcp

import (
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"codexbridge/bridge/egress"
	"codexbridge/bridge/problem"
)

const maxURL = 2048

var (
	namePattern = regexp.MustCompile(`^[a-z0-9_-]+$`)
	// reserved are the bridge's own servers, and those that Codex treats specially.
	reserved = []string{"home", "browser", "cua_repl", "codex_apps"}
)

func invalid(code, format string, args ...any) error {
	return problem.New(problem.Invalid, code, format, args...)
}

// folded is a name as far as the model can tell: Codex turns hyphens into underscores, and joins names with more of those.
func folded(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '_' }), "_")
}

func checkName(name string) error {
	switch {
	case len(name) > 64 || !namePattern.MatchString(name) || folded(name) == "":
		return invalid("bad_name", "A server's name is 1 to 64 lowercase letters, digits, hyphens and underscores, such as ha-mcp.")
	case slices.Contains(reserved, folded(name)):
		return invalid("bad_name", "The name %s is reserved. Choose another.", name)
	}
	return nil
}

// parseURL never quotes the text, whose path may be a secret.
func parseURL(text string) (*url.URL, error) {
	text = strings.TrimSpace(text)
	if len(text) > maxURL {
		return nil, invalid("bad_url", "A server's URL holds up to %d bytes.", maxURL)
	}
	address, err := url.Parse(text)
	switch {
	case err != nil || address.Scheme != "https" && address.Scheme != "http" || address.Hostname() == "" || strings.Contains(text, " "):
		return nil, invalid("bad_url", "A server's URL begins with https:// and has no spaces, such as https://example.com/mcp.")
	case address.User != nil || strings.ContainsAny(text, "?#"):
		return nil, invalid("bad_url", "A server's URL holds no user name, query (?) or fragment (#). Give a secret as a token or a header.")
	case !printable.MatchString(address.Host):
		return nil, invalid("bad_url", "Write the host's name in its ASCII form, which begins with xn--.")
	}
	if port, err := strconv.ParseUint(address.Port(), 10, 16); address.Port() != "" && (err != nil || port == 0) {
		return nil, invalid("bad_url", "The URL's port must be from 1 to 65535.")
	}
	address.Host = strings.ToLower(address.Host)
	return address, nil
}

// admit checks where a URL leads. It returns the URL as it is saved, and a local server's addresses.
func (s *Service) admit(ctx context.Context, text string, acknowledged bool) (string, []netip.Addr, error) {
	address, err := parseURL(text)
	if err != nil {
		return "", nil, err
	}
	host, plain := address.Hostname(), address.Scheme == "http"
	place, err := egress.Locate(ctx, host)
	_, notNumeric := netip.ParseAddr(host)
	switch {
	case err != nil:
	case !place.Local && (plain || notNumeric == nil):
		err = invalid("bad_url", "A public server needs https:// and a host name.")
	case !place.Local:
		return address.String(), nil, nil
	case !s.options.Local:
		err = problem.New(problem.Forbidden, "local_off", "%s is on the local network. %s", host, switchOn("enable_local_mcp"))
	case !acknowledged:
		warning := map[bool]string{true: " Over plain HTTP, others on that network can read its secrets and all that is sent."}[plain]
		err = problem.New(problem.Conflict, "acknowledge_local", "%s is on the local network, at %s, which needs your acknowledgement.%s", host, place, warning)
	}
	return address.String(), place.Addresses, err
}

// optionNames are what the Configuration tab calls the options.
var optionNames = map[string]string{"enable_mcp": "MCP servers", "enable_local_mcp": "Local MCP servers", "enable_stdio_mcp": "Isolated MCP servers"}

func switchOn(option string) string {
	return fmt.Sprintf("Switch on %s (%s) in the add-on's Configuration tab, or start serve with --%s.",
		optionNames[option], option, strings.ReplaceAll(option, "_", "-"))
}
