// Command codex-bridge serves Codex to a browser, and is its own command-line client.
package main

import (
	"os"

	"codexbridge/addon"
	"codexbridge/bridge/sandbox"
)

func main() {
	sandbox.Dispatch()
	os.Exit(addon.Main())
}
