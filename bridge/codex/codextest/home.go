package codextest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// Furnish makes dir a Codex home as a desktop's user would have it, signed in
// to this cloud. It returns the variables with which Codex then uses both.
func (c *Cloud) Furnish(dir string) (env []string, err error) {
	var tokens object
	c.locked(func() {
		tokens = c.grantTo(c.auth.account)
		tokens["account_id"] = c.auth.account.ID
	})
	config := fmt.Sprintf(`openai_base_url = "%s/backend-api/codex"
chatgpt_base_url = "%[1]s/backend-api"
cli_auth_credentials_store = "file"
analytics.enabled = false
features = { apps = false, plugins = false, enable_request_compression = false }
`, c.URL)
	err = errors.Join(
		os.MkdirAll(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "config.toml"), []byte(config), 0o600),
		os.WriteFile(filepath.Join(dir, "auth.json"), encode(object{"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": time.Now()}), 0o600),
	)
	return []string{
		"CODEX_HOME=" + dir, "HOME=" + dir, "CODEX_CA_CERTIFICATE=" + c.CAFile, "CODEX_APP_SERVER_LOGIN_ISSUER=" + c.URL,
		"CODEX_REFRESH_TOKEN_URL_OVERRIDE=" + c.URL + "/oauth/token", "CODEX_REVOKE_TOKEN_URL_OVERRIDE=" + c.URL + "/oauth/revoke",
	}, err
}
