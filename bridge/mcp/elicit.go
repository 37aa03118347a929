package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/tools"
)

// A server asks a person in one of three ways. Before protocol 2026-07-28 it
// sends a request during the call, or fails the call with the pages to open
// first. Since then, it returns its questions and is called again.

// elicit puts a form or a link to the chat of the call under way. With no such call, it declines.
func (s *session) elicit(ctx context.Context, asked *sdk.ElicitParams) *sdk.ElicitResult {
	declined := &sdk.ElicitResult{Action: "decline"}
	current := s.step.Load()
	resume := current.pause()
	if resume == nil {
		return declined
	}
	defer resume()
	var request ask.Request
	switch {
	case asked == nil:
		return declined
	case asked.Mode == "url":
		request = ask.LinkOf(asked.Message, asked.URL)
	case asked.Mode == "form" || asked.Mode == "":
		request = ask.FormOf(asked.Message, s.meter.asWritten(asked.RequestedSchema))
	default:
		return declined
	}
	ctx, cancel := context.WithCancel(ctx) // which ends if the server withdraws its request
	defer cancel()
	defer context.AfterFunc(current.ctx, cancel)()
	switch answer, err := current.call.Ask(ctx, request); {
	case errors.Is(err, tools.ErrUnattended), answer.Decision == ask.Decline:
		return declined
	case err != nil:
		return &sdk.ElicitResult{Action: "cancel"}
	default:
		return &sdk.ElicitResult{Action: "accept", Content: answer.Content}
	}
}

// supply answers the questions that a call has returned.
func (s *session) supply(ctx context.Context, requests sdk.InputRequestMap) (sdk.InputResponseMap, error) {
	responses := sdk.InputResponseMap{}
	for _, id := range slices.Sorted(maps.Keys(requests)) {
		asked, ok := requests[id].(*sdk.ElicitParams)
		if !ok {
			return nil, &jsonrpc.Error{Message: "it wants to use the model or the workspace, which no server may"}
		}
		responses[id] = s.elicit(ctx, asked)
	}
	return responses, ctx.Err()
}

// requiredLinks returns the pages that a failed call names.
func requiredLinks(err error) []sdk.ElicitParams {
	var data struct{ Elicitations []sdk.ElicitParams }
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code == sdk.CodeURLElicitationRequired {
		json.Unmarshal(refusal.Data, &data) // with none, the refusal stands
	}
	return data.Elicitations
}

// openAll reports whether the person has accepted each link.
func (s *session) openAll(ctx context.Context, links []sdk.ElicitParams) bool {
	for _, link := range links {
		if link.Mode = "url"; s.elicit(ctx, &link).Action != "accept" {
			return false
		}
	}
	return true
}
