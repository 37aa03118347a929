package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"

	"codexbridge/addon/cmd/demo/house"
	"codexbridge/bridge/codex/codextest"
)

// serveControl announces the cloud and takes orders for it. It returns when
// stdin closes, so that the cloud cannot outlive the test that started it.
func serveControl(ctx context.Context, cloud *codextest.Cloud, home string) error {
	control := httptest.NewServer(cloud.Control())
	defer control.Close()
	// A Codex of a desktop user's own can be run with these.
	codexEnv, err := cloud.Furnish(filepath.Join(filepath.Dir(cloud.CAFile), "own-codex"))
	if err != nil {
		return err
	}
	err = json.NewEncoder(os.Stdout).Encode(map[string]any{
		"codexEnv": codexEnv,
		"url":      cloud.URL, "ca": cloud.CAFile, "control": control.URL, "home": home, "homeToken": house.Token,
	})
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	go func() {
		defer stop()
		io.Copy(io.Discard, os.Stdin)
	}()
	<-ctx.Done()
	return nil
}
