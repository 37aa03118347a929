package mcp

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// refuses expects an error that names the cause, or with no cause, none.
func refuses(t *testing.T, what any, err error, cause string) {
	t.Helper()
	if (err == nil) != (cause == "") || err != nil && !strings.Contains(err.Error(), cause) {
		t.Errorf("%.100v: got %v, want %q", what, err, cause)
	}
}

func TestNames(t *testing.T) {
	for name, cause := range map[string]string{
		"ha-mcp": "", "a_1": "", "homes": "", strings.Repeat("a", 64): "", strings.Repeat("a", 65): "1 to 64",
		"": "1 to 64", "HA": "lowercase", "a b": "lowercase", "a/b": "lowercase", "a\n": "lowercase", "--": "letters",
		"home": "reserved", "_home-": "reserved", "browser": "reserved", "cua_repl": "reserved", "cua-repl": "reserved",
	} {
		refuses(t, name, checkName(name), cause)
	}
}

func TestURLs(t *testing.T) {
	for text, cause := range map[string]string{
		" HTTPS://Example.com/Mcp\n": "", "http://[fd12::1]:8086/mcp": "", "https://example.com/" + strings.Repeat("a", 2028): "",
		"https://example.com/" + strings.Repeat("a", 2029): "2048 bytes",
		"example.com/mcp": "https://", "ftp://example.com": "https://", "https:///mcp": "https://", "https://example.com/a b": "spaces",
		"https://me@example.com": "user name", "https://example.com/?": "query", "https://example.com/#": "fragment",
		"https://example.com:0": "port", "https://example.com:65536": "port", "https://bücher.example": "xn--",
	} {
		_, err := parseURL(text)
		refuses(t, text, err, cause)
	}
}

func TestNoURLShowsItsPath(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	pieces := strings.Split("https://|http://|example.com|/|/|:|443|@|?|#|%|%2F|[|]| |\\|..|é|\x00", "|")
	for range 20_000 {
		text := "https://example.com"[:random.IntN(2)*19]
		for range random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		text += "x/Secret-1234"
		address, err := parseURL(text)
		shown := fmt.Sprint(err)
		if err == nil {
			saved := record{URL: address.String()}
			if shown = saved.origin(); !slices.Contains(saved.secrets(), "Secret-1234") {
				t.Fatalf("%q has the secrets %q", text, saved.secrets())
			}
		}
		if strings.Contains(strings.ToLower(shown), "secret-1234") {
			t.Fatalf("%q shows as %q", text, shown)
		}
	}
}

func TestPlainWordsInAPathAreNoSecrets(t *testing.T) {
	for path, want := range map[string][]string{
		"/mcp": nil, "/api/mcp/": nil, "/mcp/homeassistant": {"/mcp/homeassistant"},
		"/private_zctpwl7/": {"/private_zctpwl7", "private_zctpwl7"},
	} {
		if got := (record{URL: "https://example.com" + path}).secrets(); !slices.Equal(got, want) {
			t.Errorf("%s has the secrets %q, want %q", path, got, want)
		}
	}
}

func TestCredentials(t *testing.T) {
	headers := func(names ...string) McpCredential {
		c := McpCredential{Kind: Headers}
		for _, name := range names {
			c.Headers = append(c.Headers, McpHeader{name, "12345678"})
		}
		return c
	}
	bearer := func(token string) McpCredential { return McpCredential{Kind: Bearer, Token: token} }
	for _, rule := range []struct {
		given McpCredential
		cause string
	}{
		{bearer(strings.Repeat("a", 4096)), ""}, {bearer(strings.Repeat("a", 4097)), "8 to 4096"}, {bearer("1234567"), "8 to 4096"},
		{bearer("1234\r\nHost: other"), "one line"}, {McpCredential{}, "kind"}, {McpCredential{Kind: NoAuth, Token: "12345678"}, "one kind"},
		{McpCredential{Kind: OAuth, ClientSecret: "12345678"}, "client ID"},
		{headers(), "1 to 8"}, {headers(strings.Split("abcdefgh", "")...), ""}, {headers(strings.Split("abcdefghi", "")...), "1 to 8"},
		{headers("Authorization"), ""}, {headers("X-Key", "x-key"), "twice"}, {headers("a b"), "name"},
	} {
		_, err := rule.given.cleaned()
		refuses(t, rule.given, err, rule.cause)
	}
	for name := range strings.FieldsSeq("host Cookie Mcp-Session-Id MCP-Protocol-Version Content-Length Accept X-Forwarded-For x_forwarded_host Proxy-Authorization Transfer-Encoding") {
		_, err := headers(name).cleaned()
		refuses(t, name, err, "not allowed")
	}
	for _, typed := range []string{"12345678\r\n", " Bearer 12345678", "Authorization: bearer  12345678"} {
		if clean, _ := bearer(typed).cleaned(); clean.Token != "12345678" {
			t.Errorf("%q is saved as %q", typed, clean.Token)
		}
	}
}

func TestAResultSaysEachThingOnce(t *testing.T) {
	text := func(text string) []sdk.Content { return []sdk.Content{&sdk.TextContent{Text: text}} }
	for want, reply := range map[string]*sdk.CallToolResult{
		`{"a": 1}`:         {Content: text(`{"a": 1}`), StructuredContent: map[string]any{"a": 1}},
		`{"a":1}`:          {StructuredContent: map[string]any{"a": 1}},
		"Done.\n{\"a\":1}": {Content: text("Done."), StructuredContent: map[string]any{"a": 1}},
		"plain":            {Content: text("plain"), StructuredContent: map[string]any{"result": "plain"}},
		"[6 bytes of image/png, which cannot be shown]": {Content: []sdk.Content{&sdk.ImageContent{MIMEType: "image/png", Data: []byte("secret")}}},
	} {
		if got := resultOf(reply); got.Text != want || got.Files != nil {
			t.Error(cmp.Diff(want, got.Text), got.Files)
		}
	}
}
