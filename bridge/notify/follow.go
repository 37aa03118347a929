package notify

import (
	"context"

	"codexbridge/bridge/feed"
)

// A Source is a subject's Watch method.
type Source func(*feed.Reader) (leave func())

// follow raises changed whenever a source has news, until ctx ends.
func follow(ctx context.Context, changed feed.Signal, sources ...Source) {
	for ctx.Err() == nil { // a reader that falls behind starts over
		reading, drop := context.WithCancelCause(ctx)
		reader := feed.NewReader(reading, drop)
		var leaves []func()
		for _, watch := range sources {
			leaves = append(leaves, watch(reader))
		}
		for _, err := reader.Next(); err == nil; _, err = reader.Next() {
			changed.Raise()
		}
		for _, leave := range leaves {
			leave()
		}
		drop(nil)
	}
}
