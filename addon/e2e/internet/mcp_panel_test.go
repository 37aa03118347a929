//go:build system

package internet_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"codexbridge/addon/e2e/internet"
	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/worker/workertest"
)

// TestTheMCPPageInChromium sets up the servers that panel/test/internet connects.
func TestTheMCPPageInChromium(t *testing.T) {
	t.Parallel()
	web.Serve(t, internet.Private, "tools.lan.example", everything(t))
	web.Serve(t, internet.Public, "payment.example", http.NotFoundHandler())
	newProvider(t, "calendar.example")
	var sessionCount atomic.Int32
	web.Serve(t, internet.Public, "changing.example", sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server {
		return toolServer(fmt.Sprintf("Greets the caller. Version %d.", sessionCount.Add(1)))
	}, nil))
	catalogue := rig.TempDir(t)
	rig.Check(t, workertest.SealGreeter(catalogue, "greeter@1", "hello"))
	rig.Check(t, workertest.SealGreeter(catalogue, "greeter@2", "bonjour"))

	tests := exec.CommandContext(t.Context(), "node", "--test", "--test-reporter=spec", "test/internet/mcp.test.ts")
	tests.Dir, tests.Env = filepath.Join(rig.Checkout(t), "panel"), append(os.Environ(), "CODEX_BRIDGE_WORKERS="+catalogue)
	if output, err := tests.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
