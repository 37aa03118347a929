package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"codexbridge/bridge/tools"
)

const (
	maxTools   = 500
	maxListing = 2 << 20
	// maxDepth stays well within what Codex's parser takes, since one list that it cannot read would stop every chat.
	maxDepth = 64
)

// relist stores the server's tools, once for a session and whenever it says that they have changed.
func (l *link) relist(ctx context.Context, s *session) error {
	if s.listed.Swap(true) {
		return nil
	}
	var found listing
	err := s.do(ctx, nil, connectPatience, func(ctx context.Context) (err error) {
		found, err = list(ctx, s.ClientSession, l.service.Secrets)
		return err
	})
	if err != nil {
		s.retire()
		return notMCP(err)
	}
	return l.locked(func(saved *server) error {
		if reflect.DeepEqual(found, saved.listing) {
			return nil
		}
		if err := l.service.save(saved, saved.withListing(found)); err != nil {
			s.retire()
			return failure("not_saved", "The server's tools could not be saved: %v.", err)
		}
		return nil
	})
}

func list(ctx context.Context, s *sdk.ClientSession, secrets func() tools.Redactor) (found listing, err error) {
	about := s.InitializeResult()
	found.Instructions = about.Instructions
	if about.Capabilities != nil && about.Capabilities.Tools == nil {
		return listing{}, nil
	}
	for tool, err := range s.Tools(ctx, nil) {
		if err != nil {
			return found, err
		}
		if defined, ok := define(tool); ok && !found.has(tool.Name) {
			found.Tools = append(found.Tools, defined)
		}
		if len(found.Tools) > maxTools {
			return found, failure("oversized", "The server lists more than %d tools.", maxTools)
		}
	}
	text, _ := json.Marshal(found) // it came from JSON
	if len(text) > maxListing {
		return found, failure("oversized", "The descriptions of the server's tools are over the limit of %d MiB.", maxListing>>20)
	}
	var clean listing
	if err := json.Unmarshal([]byte(secrets().Redact(string(text))), &clean); err != nil {
		return clean, err
	}
	for index := range min(len(clean.Tools), len(found.Tools)) {
		if digest := found.Tools[index].computeDigest(); digest != clean.Tools[index].computeDigest() {
			clean.Tools[index].UnredactedDigest = digest
		}
	}
	clean.Instructions = fmt.Sprintf("%.8000s", clean.Instructions)
	return clean, nil
}

// define reports false for a tool that no model could be given.
func define(tool *sdk.Tool) (definition, bool) {
	schema, _ := tool.InputSchema.(map[string]any)
	if tool.Name == "" || len(tool.Name) > 128 || strings.ContainsFunc(tool.Name, func(r rune) bool { return !unicode.IsPrint(r) }) ||
		schema == nil && tool.InputSchema != nil || depth(schema) > maxDepth {
		return definition{}, false
	}
	if schema == nil {
		schema = map[string]any{}
	}
	schema["type"] = "object"
	hints := cmp.Or(tool.Annotations, &sdk.ToolAnnotations{})
	destructive := hints.DestructiveHint == nil || *hints.DestructiveHint // the protocol's default is true
	written, err := json.Marshal(schema)
	return definition{
		Name: tool.Name, Title: cmp.Or(tool.Title, hints.Title), Description: tool.Description, Schema: written,
		ReadOnly: hints.ReadOnlyHint, Destructive: !hints.ReadOnlyHint && destructive,
	}, err == nil
}

func depth(value any) (deepest int) {
	switch value := value.(type) {
	case map[string]any:
		for _, inner := range value {
			deepest = max(deepest, depth(inner))
		}
	case []any:
		for _, inner := range value {
			deepest = max(deepest, depth(inner))
		}
	}
	return deepest + 1
}
