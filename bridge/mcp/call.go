package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"codexbridge/bridge/tools"
)

// imageHint is for a model in code mode, which otherwise reads an image as base64.
const imageHint = "In a script, look at an image in a result with image(result.content[i])."

var errToolChanged = errors.New("the server has changed this tool's description or schema, so the call did not run; calling it again asks the user")

// offered is called with the lock held.
func (s *Service) offered(saved *server) tools.Server {
	offered := tools.Server{Name: saved.Name, Identity: saved.Identity, Instructions: strings.TrimSpace(saved.Instructions + "\n\n" + imageHint)}
	for _, tool := range saved.Tools {
		policy := saved.policy(tool.Name)
		if policy == Deny {
			continue
		}
		revision := saved.Versions[tool.Name].Revision
		// A person may take long to approve a call, so both look at how things stand by then.
		ifPermitted := func(use func() error) error {
			return s.with(offered.Name, func(now *server) error {
				if state, _ := s.obstacle(now); state != "" || now.Identity != offered.Identity || now.policy(tool.Name) == Deny || !now.has(tool.Name) {
					return errors.New("this tool is no longer allowed, or no longer exists")
				}
				if now.Versions[tool.Name].Revision != revision {
					return errToolChanged
				}
				return use()
			})
		}
		offeredTool := tools.Tool{
			// The title is the server's to choose, so an approval goes by the name that the policy was set for.
			Name: tool.Name, Description: strings.TrimSpace(tool.Title + "\n" + tool.Description), Schema: tool.Schema,
			Ask: policy == Ask, Outside: saved.Package == "", Revision: revision,
			Always: func() error {
				return ifPermitted(func() error { return s.permit(saved, McpPolicies{Tools: map[string]McpPolicy{tool.Name: Allow}}) })
			},
			Run: func(ctx context.Context, call *tools.Call) (result tools.Result, err error) {
				var way *link
				if err := ifPermitted(func() error { way = saved.link; return nil }); err != nil {
					return result, err
				}
				var withdrawn error
				err = way.use(ctx, func(session *session) (err error) {
					if withdrawn = ifPermitted(func() error { return nil }); withdrawn == nil {
						result, err = session.call(ctx, tool.Name, call)
					}
					return err
				})
				return result, errors.Join(err, withdrawn)
			},
		}
		if saved.needsToolReview(tool.Name) {
			offeredTool.Always = nil // an approval request does not show the new definition
			offeredTool.ApprovalNotes = []string{changedNote}
		}
		offered.Tools = append(offered.Tools, offeredTool)
	}
	return offered
}

// call returns a server's refusal as a failed result: the server itself is well.
func (s *session) call(ctx context.Context, tool string, call *tools.Call) (result tools.Result, err error) {
	err = s.do(ctx, call, callPatience, func(ctx context.Context) error {
		params := &sdk.CallToolParams{Name: tool, Arguments: call.Arguments, Meta: sdk.Meta{"progressToken": rand.Text()}}
		opened := false
		for range maxAsks + 1 {
			reply, err := s.CallTool(ctx, params)
			switch links := requiredLinks(err); {
			case len(links) > 0 && opened:
				result = tools.Result{Text: "The user has opened the server's page. Call again once they say that they have finished there.", Failed: true}
				return nil
			case len(links) > 0:
				if opened = s.openAll(ctx, links); !opened {
					result = tools.Result{Text: "The server needs the user to open a page first, and that was declined.", Failed: true}
					return ctx.Err()
				}
			case err != nil:
				return err
			case reply.NeedsInput() || reply.InputRequests != nil:
				params.RequestState = reply.RequestState
				if params.InputResponses, err = s.supply(ctx, reply.InputRequests); err != nil {
					return err
				}
			default:
				result = resultOf(reply)
				return nil
			}
		}
		return failure("flooded", "The server kept asking for more, and never gave a result.")
	})
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return tools.Result{Text: "The server refused the call: " + refusal.Message, Failed: true}, nil
	}
	return result, err
}

func resultOf(reply *sdk.CallToolResult) tools.Result {
	result := tools.Result{Failed: reply.IsError}
	var lines []string
	attach := func(data []byte, claimed string) {
		switch {
		case tools.ImageType(data) != "":
			result.Files = append(result.Files, data)
		case http.DetectContentType(data) == "application/pdf":
			result.Files, lines = append(result.Files, data), append(lines, "[a PDF, which only the user gets, in the chat]")
		default:
			lines = append(lines, fmt.Sprintf("[%d bytes of %s, which cannot be shown]", len(data), claimed))
		}
	}
	for _, content := range reply.Content {
		switch content := content.(type) {
		case *sdk.TextContent:
			lines = append(lines, content.Text)
		case *sdk.ImageContent:
			attach(content.Data, content.MIMEType)
		case *sdk.AudioContent:
			attach(content.Data, content.MIMEType)
		case *sdk.ResourceLink:
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s <%s> %s", content.Name, content.URI, content.Description)))
		case *sdk.EmbeddedResource:
			if resource := content.Resource; resource != nil && len(resource.Blob) > 0 {
				attach(resource.Blob, resource.MIMEType)
			} else if resource != nil {
				lines = append(lines, resource.Text)
			}
		}
	}
	result.Text = strings.Join(lines, "\n")
	// The protocol has a server repeat structured content as text, but some give only a summary there.
	if reply.StructuredContent != nil && !json.Valid([]byte(result.Text)) && !wraps(reply.StructuredContent, result.Text) {
		structured, _ := json.Marshal(reply.StructuredContent) // it came from JSON
		result.Text = strings.TrimSpace(result.Text + "\n" + string(structured))
	}
	return result
}

// wraps reports whether structured content is only the text, under some key.
func wraps(structured any, text string) bool {
	object, _ := structured.(map[string]any)
	for _, value := range object {
		inner, ok := value.(string)
		return ok && len(object) == 1 && inner == text
	}
	return false
}
