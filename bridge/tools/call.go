package tools

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/transcript"
)

// What one call may carry, in bytes.
const (
	maxArguments = 256 << 10
	maxText      = 512 << 10
	maxFiles     = 8 << 20
)

// maxNesting bounds the indentation with which arguments are shown, which could otherwise be thousands of times their size.
const maxNesting = 32

var tooLarge = fmt.Sprintf("the arguments of a call hold %d KiB, and these are larger", maxArguments>>10)

// A reply is MCP's result of a call. With structured content, Codex would drop the images.
type reply struct {
	Type    string        `json:"resultType"` // required since protocol 2026-07-28, and passed over before
	Content []mcp.Content `json:"content"`
	IsError bool          `json:"isError,omitempty"`
}

// Call is one use of a tool.
type Call struct {
	*Turn
	Arguments json.RawMessage
	// Summary, if the tool sets it, says in a few words what was done, on the call's line in the chat.
	Summary string
	// Approved is true if the gateway asked for approval of this very call, and got it.
	Approved bool

	door   *Door
	server Server
}

// Ask puts a request to a person in the name of the call's server. A refusal is an answer, not an error.
func (c *Call) Ask(ctx context.Context, request ask.Request) (ask.Answer, error) {
	request.Server = c.server.Name
	request, err := redacted(c.door, request)
	if err != nil {
		return ask.Answer{}, err
	}
	stopMeasuring := c.ApprovalWait.Start()
	defer stopMeasuring()
	return c.Host.Ask(ctx, request)
}

// FormatArguments returns the arguments as an approval request shows them.
func (c *Call) FormatArguments() string { return indented(c.Arguments) }

// PrepareWrite must be called before the tool writes to the workspace, so that the home mark precedes the data.
func (c *Call) PrepareWrite() error {
	if c.BeforeWrite == nil {
		return nil
	}
	return c.BeforeWrite()
}

func (d *Door) call(ctx context.Context, turn *Turn, server Server, name string, arguments json.RawMessage) reply {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(turn.Life, cancel)()
	if len(arguments) == 0 || string(arguments) == "null" {
		arguments = []byte("{}")
	}
	call := &Call{Turn: turn, Arguments: arguments, door: d, server: server}
	tool := Tool{Name: name}
	if i := slices.IndexFunc(server.Tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		tool = server.Tools[i]
	}
	key := "a call " + rand.Text()
	item := transcript.Item{
		Kind: transcript.Tool, Status: transcript.Running, Server: server.Name,
		Title: d.Redact(cmp.Or(tool.Title, name)), Arguments: transcript.Excerpt(d.Redact(indented(arguments))),
	}
	turn.Host.Show(key, item)

	result, err := call.run(ctx, tool)
	switch item.Status = transcript.Completed; {
	case err != nil && ctx.Err() != nil:
		item.Status, err = transcript.Stopped, errors.New("the call was stopped")
	case errors.Is(err, ErrDeclined), errors.Is(err, ErrUnattended):
		item.Status = transcript.Declined
	case err != nil, result.Failed:
		item.Status = transcript.Failed
	}
	if err != nil {
		result = Result{Text: err.Error(), Failed: true}
	}
	item.Title, item.Text, item.Chart = cmp.Or(d.Redact(call.Summary), item.Title), d.Redact(result.Text), result.Chart
	turn.Host.Show(key, item, result.Files...)

	content := []mcp.Content{&mcp.TextContent{Text: item.Text}}
	for _, file := range result.Files {
		if media := ImageType(file); media != "" {
			content = append(content, &mcp.ImageContent{MIMEType: media, Data: file})
		}
	}
	return reply{"complete", content, result.Failed}
}

// ImageType returns the media type of an image that the chat and the model can take, and otherwise nothing.
func ImageType(file []byte) string {
	if media := http.DetectContentType(file); slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, media) {
		return media
	}
	return ""
}

func (c *Call) run(ctx context.Context, tool Tool) (result Result, err error) {
	switch {
	case tool.Run == nil:
		return result, errors.New("this tool is not allowed, or no longer exists")
	case len(c.Arguments) > maxArguments:
		return result, errors.New(tooLarge)
	}
	if err := c.admit(ctx, tool); err != nil {
		return result, err
	}
	if result, err = tool.Run(ctx, c); err != nil {
		return result, err
	}
	size := 0
	for _, file := range result.Files {
		size += len(file)
	}
	if len(result.Text) > maxText || size > maxFiles {
		err = fmt.Errorf("the tool ran, but its result is over the limit of %d KiB of text and %d MiB of files; ask it for less", maxText>>10, maxFiles>>20)
	}
	return result, err
}

// admit returns nil once the call may run.
func (c *Call) admit(ctx context.Context, tool Tool) error {
	if !tool.Ask && !tool.Outside && !tool.ReadsHome {
		return nil
	}
	trust, err := c.Host.Trust(nil)
	if err != nil {
		return err
	}
	grant := cmp.Or(c.server.Identity, c.server.Name) + "/" + tool.Name
	if tool.Revision != "" {
		grant = tool.Revision + "@" + grant
	}
	request := ask.Request{
		Notes: tool.ApprovalNotes,
		Kind:  ask.Tool, Title: "Use " + cmp.Or(tool.Title, tool.Name), Tool: tool.Name, Arguments: indented(c.Arguments),
		Offers: []ask.Decision{ask.Accept, ask.AcceptForChat, ask.AcceptAlways, ask.Decline},
	}
	guarded := tool.Outside && trust.HomeRead
	if guarded {
		request.Offers = []ask.Decision{ask.Accept, ask.Decline}
		note := trust.DescribeHomeMark() + ", and this call could carry that elsewhere."
		request.Notes = append([]string{note + " Check what it sends."}, request.Notes...)
		if c.Unattended { // the request is never shown
			c.Host.Show("a notice "+rand.Text(), transcript.Item{Kind: transcript.Notice, Status: transcript.Completed, Text: note})
		}
	} else if tool.Always == nil {
		request.Offers = slices.Delete(request.Offers, 2, 3)
	}
	if guarded || tool.Ask && !trust.Grants(grant) {
		answer, err := c.Ask(ctx, request)
		switch {
		case err != nil:
		case answer.Decision == ask.Decline:
			err = ErrDeclined
		case answer.Decision == ask.AcceptAlways:
			err = tool.Always()
		case answer.Decision == ask.AcceptForChat:
			_, err = c.Host.Trust(func(t *transcript.Trust) { t.Grant(grant) })
		}
		if err != nil {
			return err
		}
		c.Approved = true
	}
	if tool.ReadsHome { // on disk before the model learns anything
		_, err = c.Host.Trust(func(t *transcript.Trust) {
			t.HomeRead = true
			t.HomeInherited = false
		})
	}
	return err
}

// indented takes valid JSON.
func indented(arguments []byte) string {
	var text bytes.Buffer
	if len(arguments) > maxArguments || nestsDeeply(arguments) {
		json.Compact(&text, arguments)
	} else {
		json.Indent(&text, arguments, "", "  ")
	}
	return text.String()
}

func nestsDeeply(arguments []byte) bool {
	decoder, depth := json.NewDecoder(bytes.NewReader(arguments)), 0
	decoder.UseNumber() // which never overflows
	for token, err := decoder.Token(); err == nil && depth <= maxNesting; token, err = decoder.Token() {
		switch token {
		case json.Delim('['), json.Delim('{'):
			depth++
		case json.Delim(']'), json.Delim('}'):
			depth--
		}
	}
	return depth > maxNesting
}
