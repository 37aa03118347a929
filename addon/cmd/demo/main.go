// Demo runs Codex Bridge against a scripted cloud and a made-up home, with no
// account and no internet. It is for trying and testing the bridge, and never ships.
//
//	demo [--listen HOST:PORT]   serve with the codex-bridge beside this binary, signed in
//	demo cloud                  run only the cloud and the home, until stdin closes
//
// `demo cloud` prints one line, {"url", "ca", "control", "home", "homeToken"}; package codextest
// describes the control routes.
package main

import (
	"context"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"os/signal"
	"syscall"

	"codexbridge/addon/cmd/demo/house"
	"codexbridge/bridge/codex/codextest"
)

func main() {
	listen := flag.String("listen", "", "serve on `HOST:PORT` (default "+usualAddress+", or a free port if that is taken)")
	flag.Parse()
	if err := run(flag.Args(), *listen); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(args []string, listen string) error {
	cloudOnly := len(args) == 1 && args[0] == "cloud"
	if len(args) > 0 && !cloudOnly {
		return fmt.Errorf("unexpected arguments %q; the only command is \"cloud\"", args)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	dir, err := os.MkdirTemp("", "codex-bridge-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	// Under root, Codex runs as another user and has to reach its files in here.
	if err := os.Chmod(dir, 0o711); err != nil {
		return err
	}
	cloud, err := codextest.Start(dir)
	if err != nil {
		return err
	}
	defer cloud.Close()
	addScripts(cloud)
	home := httptest.NewServer(house.New(0))
	defer home.Close()

	if cloudOnly {
		return serveControl(ctx, cloud, home.URL)
	}
	return serveBridge(ctx, cloud, home.URL, dir, listen)
}
