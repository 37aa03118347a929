package addon

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/spf13/cobra"

	"codexbridge/bridge/hass"
)

// The add-on's container, as the Supervisor and the image lay it out.
const (
	addonData  = "/data"
	addonFiles = "/config"
	addonUser  = 1000
)

func addonCommand(s *Settings) *cobra.Command {
	var withoutAppArmor bool
	cmd := &cobra.Command{
		Use:   "addon",
		Short: "Run as the Home Assistant add-on",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s.Data, s.Listen = addonData, ":8099"
			if err := readOptions(addonData+"/options.json", &s.Options); err != nil {
				return err
			}
			return run(cmd.Context(), s, addonSite(!withoutAppArmor))
		},
	}
	cmd.Flags().BoolVar(&withoutAppArmor, "without-apparmor", false, "do not require the AppArmor profile; for tests on hosts that lack it")
	addCodexFlags(cmd.Flags(), s)
	return cmd
}

func addonSite(apparmor bool) site {
	return site{
		data: addonData, workspaces: addonFiles + "/workspaces", shim: "/usr/lib/codex-bridge/shim", memory: "/tmp",
		user: addonUser, apparmor: apparmor, supervisor: hass.TakeSupervisor(),
		greet: func(*app) error { return nil },
	}
}

func readOptions(path string, options *Options) error {
	content, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(content, options)
	}
	if err != nil {
		return fmt.Errorf("read the add-on's options (outside Home Assistant, use `codex-bridge serve`): %w", err)
	}
	return nil
}

// healthcheckCommand is the image's HEALTHCHECK, since AppArmor lets neither a
// shell nor curl run. A bridge that is not ready is still healthy: its panel
// says what is wrong, and a restart would not mend it.
func healthcheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "healthcheck",
		Short:  "Exit with 0 if the add-on in this container is serving",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			client := http.Client{Timeout: 10 * time.Second}
			response, err := client.Get("http://127.0.0.1:8099/healthz")
			if err != nil {
				return err
			}
			defer response.Body.Close()
			if response.StatusCode != http.StatusOK {
				return fmt.Errorf("the add-on answered %s", response.Status)
			}
			return nil
		},
	}
}
