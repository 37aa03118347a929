package home

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/hass"
	"codexbridge/bridge/prose"
)

// entriesPerRequest bounds the size of one reply to config/entity_registry/get_entries.
const entriesPerRequest = 1000

// readAliases returns the aliases of the entities that have any, by entity id. The registry's lists omit them.
func (v *view) readAliases(ctx context.Context, entities []*entity) (map[string][]string, error) {
	registered := slices.DeleteFunc(slices.Clone(entities), func(e *entity) bool { return e.Platform == "" })
	aliases := map[string][]string{}
	for batch := range slices.Chunk(idsOf(registered), entriesPerRequest) {
		entries, err := v.command(ctx, "config/entity_registry/get_entries", hass.Args{"entity_ids": batch})
		if err != nil {
			return nil, fmt.Errorf("read the aliases of %d entities: %w", len(batch), err)
		}
		for id, entry := range entries.All() {
			if names := parseAliases(entry); len(names) > 0 {
				aliases[id.Str] = names
			}
		}
	}
	return aliases, nil
}

// parseAliases returns a registry entry's aliases, without the null that stands for the entry's own name.
func parseAliases(entry gjson.Result) (aliases []string) {
	for alias := range entry.Get("aliases").Values() {
		if alias.Str != "" {
			aliases = append(aliases, prose.OneLine(alias.Str))
		}
	}
	return aliases
}

// A namedItem is a floor, a label or a device, as the model can refer to it.
type namedItem struct {
	Name    string
	Aliases []string
}

func parseNamedItem(entry gjson.Result) namedItem {
	return namedItem{Name: entry.Get("name").Str, Aliases: parseAliases(entry)}
}

// containsName reports whether foldedName equals one of names after folding.
func containsName(foldedName string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return fold(name) == foldedName })
}

// resolveID returns the id of the item that reference names, by id or else by name. kind is for error messages.
func resolveID(kind, reference string, items map[string]namedItem) (string, error) {
	if _, isID := items[reference]; isID {
		return reference, nil
	}
	var matches, names []string
	for id, item := range items {
		names = append(names, prose.OneLine(item.Name))
		if containsName(fold(reference), id, item.Name) {
			matches = append(matches, id)
		}
	}
	slices.Sort(matches)
	slices.Sort(names)
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return "", fmt.Errorf("%d %ss are named %.100q; pass one of the ids %s", len(matches), kind, reference, listed(matches, 500))
	case len(names) == 0:
		return "", fmt.Errorf("there is no %s %.100q", kind, reference)
	}
	return "", fmt.Errorf("there is no %s %.100q; the %ss are: %s", kind, reference, kind, listed(names, 2000))
}

func resolveIDs(kind string, references []string, items map[string]namedItem) ([]string, error) {
	var ids []string
	for _, reference := range references {
		id, err := resolveID(kind, strings.TrimSpace(reference), items)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// resolveLabels returns the ids of the labels with the given ids or names.
func (v *view) resolveLabels(ctx context.Context, references []string) ([]string, error) {
	if len(references) == 0 {
		return nil, nil
	}
	labels, err := v.command(ctx, "config/label_registry/list", nil)
	if err != nil {
		return nil, fmt.Errorf("list the labels: %w", err)
	}
	return resolveIDs("label", references, index(labels, "label_id", parseNamedItem))
}

// resolveDevices returns the ids of the visible devices with the given ids or names.
func (v *view) resolveDevices(references []string) ([]string, error) {
	if len(references) == 0 {
		return nil, nil
	}
	devices := map[string]namedItem{}
	for id, d := range v.devices {
		if !v.hiddenIDs[id] {
			devices[id] = namedItem{Name: v.conceal(d.Name)}
		}
	}
	return resolveIDs("device", references, devices)
}
