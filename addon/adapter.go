package addon

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"codexbridge/bridge/adapter"
)

func adapterCommand() *cobra.Command {
	var overrides []string
	cmd := &cobra.Command{
		Use:   "app-server",
		Short: "Relay standard input and output to the app-server at CODEX_APP_SERVER_URL",
		Long: "Relay standard input and output to the Codex app-server that is running at CODEX_APP_SERVER_URL,\n" +
			"such as ws://127.0.0.1:4500. To have codex-acp share that server, set CODEX_PATH to this program.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(overrides) > 0 {
				key, _, _ := strings.Cut(overrides[0], "=") // its value may be a secret
				return fmt.Errorf("a shared server cannot take the setting %q from one client; put it in that server's config.toml", key)
			}
			address := os.Getenv("CODEX_APP_SERVER_URL")
			if address == "" {
				return errors.New("set CODEX_APP_SERVER_URL to a running app-server, such as ws://127.0.0.1:4500")
			}
			runtime.GOMAXPROCS(2)  // one for the blocking read of the input
			debug.SetGCPercent(20) // it keeps nothing, so collecting early is cheap
			return adapter.Relay(cmd.Context(), address, cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringArrayVarP(&overrides, "config", "c", nil, "")
	cmd.Flags().MarkHidden("config")
	return cmd
}
