package mcp

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

const (
	minSecret  = 8
	maxSecret  = 4096
	maxHeaders = 8
)

// McpAuth is a way to prove who calls.
type McpAuth string

const (
	NoAuth  McpAuth = "none"
	OAuth   McpAuth = "oauth"
	Bearer  McpAuth = "bearer"
	Headers McpAuth = "headers"
)

// Values lists the ways.
func (McpAuth) Values() []McpAuth { return []McpAuth{NoAuth, OAuth, Bearer, Headers} }

// McpCredential is write-only.
type McpCredential struct {
	Kind         McpAuth     `json:"kind"`
	Token        string      `json:"token,omitempty" jsonschema:"for bearer"`
	Headers      []McpHeader `json:"headers,omitempty" jsonschema:"for headers, up to 8"`
	ClientID     string      `json:"clientId,omitempty" jsonschema:"for oauth, where the server does not register clients by itself"`
	ClientSecret string      `json:"clientSecret,omitempty" jsonschema:"for oauth, with clientId"`
}

// McpHeader is sent with every request to a server.
type McpHeader struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

var (
	// steering matches the headers that route a request, carry cookies or belong to HTTP or MCP.
	steering = regexp.MustCompile(`^(host|connection|keep-alive|upgrade|te|trailer|transfer-encoding|expect|range|via|origin|referer|forwarded|` +
		`(set-)?cookie2?|last-event-id|x-real-ip|x-host|(accept|content|proxy|sec|mcp|x-forwarded|x-original|x-rewrite|x-http-method)(-.*)?)$`)
	bearerWord = regexp.MustCompile(`(?i)^\s*(authorization:\s*)?bearer\s+`)
	printable  = regexp.MustCompile(`^[ -~]*$`)
)

// cleaned returns the credential as it is saved. No message quotes what was typed, which may be a secret in the wrong field.
func (c McpCredential) cleaned() (clean McpCredential, err error) {
	clean.Kind = c.Kind
	switch {
	case !slices.Contains(c.Kind.Values(), c.Kind):
		err = invalid("bad_credential", "The kind of authentication must be none, oauth, bearer or headers.")
	case c.Token != "" && c.Kind != Bearer, len(c.Headers) > 0 && c.Kind != Headers, c.ClientID+c.ClientSecret != "" && c.Kind != OAuth:
		err = invalid("bad_credential", "Give one kind of authentication: OAuth, a bearer token, or headers.")
	case c.Kind == Bearer:
		clean.Token, err = cleanSecret("A token", bearerWord.ReplaceAllString(c.Token, ""))
	case c.Kind == Headers:
		clean.Headers, err = cleanHeaders(c.Headers)
	case c.Kind == OAuth:
		clean.ClientID = strings.TrimSpace(c.ClientID)
		if len(clean.ClientID) > maxSecret || clean.ClientID == "" && c.ClientSecret != "" {
			err = invalid("bad_credential", "A client secret needs a client ID, of up to %d characters.", maxSecret)
		} else if c.ClientSecret != "" {
			clean.ClientSecret, err = cleanSecret("A client secret", c.ClientSecret)
		}
	}
	return clean, err
}

func cleanSecret(what, secret string) (string, error) {
	secret = strings.TrimSpace(secret)
	if len(secret) < minSecret || len(secret) > maxSecret || !printable.MatchString(secret) {
		return "", invalid("bad_credential", "%s must be one line of %d to %d ASCII characters.", what, minSecret, maxSecret)
	}
	return secret, nil
}

func cleanHeaders(headers []McpHeader) (clean []McpHeader, err error) {
	if len(headers) == 0 || len(headers) > maxHeaders {
		return nil, invalid("bad_credential", "Give 1 to %d headers.", maxHeaders)
	}
	for _, header := range headers {
		name := http.CanonicalHeaderKey(strings.TrimSuffix(strings.TrimSpace(header.Name), ":"))
		switch {
		case len(name) > 64 || !httpguts.ValidHeaderFieldName(name):
			return nil, invalid("bad_credential", "A header's name is up to 64 letters, digits and hyphens, such as X-Api-Key.")
		case steering.MatchString(strings.ReplaceAll(strings.ToLower(name), "_", "-")):
			return nil, invalid("bad_credential", "The header %s is not allowed: it routes requests, carries cookies or belongs to the protocol.", name)
		case slices.ContainsFunc(clean, func(h McpHeader) bool { return h.Name == name }):
			return nil, invalid("bad_credential", "The header %s is given twice.", name)
		}
		value, err := cleanSecret("A header's value", header.Value)
		if err != nil {
			return nil, err
		}
		clean = append(clean, McpHeader{name, value})
	}
	return clean, nil
}

func (c McpCredential) kind() McpAuth { return cmp.Or(c.Kind, NoAuth) }

// removed reports whether the server needs a secret that it no longer has.
func (c McpCredential) removed() bool {
	return c.Kind == Bearer && c.Token == "" || c.Kind == Headers && len(c.Headers) == 0
}
