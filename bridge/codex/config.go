package codex

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"codexbridge/bridge/sandbox"
)

// The permission profiles that config.toml defines.
const (
	ProfileObserve = "observe"
	ProfileEdit    = "edit"
)

type table = map[string]any

// config returns config.toml, with the given workspaces marked untrusted and further permission profiles.
func (o *Options) config(workspaces []string, profiles table) ([]byte, error) {
	projects := table{}
	for _, path := range workspaces {
		projects[path] = table{"trust_level": "untrusted"}
	}
	features := table{
		// These would start programs outside the sandbox.
		"shell_snapshot": false, "hooks": false, "plugins": false, "skill_mcp_dependency_install": false,
		// ChatGPT's connectors would act outside a chat's mode.
		"apps": false,
		// A description is how people say when a skill applies.
		"omit_skill_descriptions": false,
	}
	config := table{
		"default_permissions":        ProfileObserve,
		"allow_login_shell":          false,
		"thread_unload_delay_secs":   unloadDelay,
		"log_dir":                    o.Places.Run,
		"cli_auth_credentials_store": "file",
		"model_reasoning_summary":    "auto",
		"analytics":                  table{"enabled": false},
		"tools":                      table{"update_plan": table{"enabled": true}},
		"features":                   features,
		"projects":                   projects,
		"project_root_markers":       []string{}, // or a repository around the workspaces would lend them its skills
		"shell_environment_policy": table{
			"inherit": "none",
			"set":     table{"PATH": o.Sandbox.Path(), "HOME": "/tmp", "LANG": "C.UTF-8"},
		},
		"permissions": table{
			ProfileObserve: table{
				"filesystem": table{
					// Without this entry, an approved escalation runs with no sandbox at all.
					":root":                "deny",
					":minimal":             "read",
					":workspace_roots":     table{".": "read"},
					installation(o.Binary): "read",
					o.Sandbox.ShimDir:      "read",
					filepath.Join(o.Places.CodexHome, "skills"): "read",
				},
				"network": table{"enabled": false},
			},
			ProfileEdit: table{
				"extends":    ProfileObserve,
				"filesystem": table{":workspace_roots": table{".": "write", ".git": "write"}},
			},
		},
	}
	maps.Copy(config["permissions"].(table), profiles)
	if o.CloudURL != "" {
		config["openai_base_url"] = o.CloudURL + "/backend-api/codex"
		config["chatgpt_base_url"] = o.CloudURL + "/backend-api"
		features["enable_request_compression"] = false
	}
	return toml.Marshal(config)
}

// environment is all that Codex inherits. With git on its PATH it would run
// `git status`, and so the model's own filters, outside the sandbox.
func (o *Options) environment() []string {
	env := []string{
		"PATH=" + o.Sandbox.ShimDir,
		"CODEX_HOME=" + o.Places.CodexHome, "HOME=" + o.Places.CodexHome,
		"TMPDIR=" + o.Places.Run, "SQLITE_TMPDIR=" + o.Places.Run,
		"NO_COLOR=1", sandbox.CanaryVariable,
	}
	passed := []string{"TZ", "SSL_CERT_FILE", "SSL_CERT_DIR"}
	if o.CloudURL == "" {
		for _, name := range []string{"HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"} {
			passed = append(passed, name, strings.ToLower(name))
		}
	} else {
		env = append(env,
			"CODEX_APP_SERVER_LOGIN_ISSUER="+o.CloudURL,
			"CODEX_REFRESH_TOKEN_URL_OVERRIDE="+o.CloudURL+"/oauth/token",
			"CODEX_REVOKE_TOKEN_URL_OVERRIDE="+o.CloudURL+"/oauth/revoke")
	}
	if o.CloudCA != nil {
		env = append(env, "CODEX_CA_CERTIFICATE="+filepath.Join(o.Places.Run, cloudCAFile))
	}
	for _, name := range passed {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

const (
	cloudCAFile = "cloud-ca.pem"
	modelsFile  = "models_cache.json"
)

// prepare readies Codex's folders for a start.
func (o *Options) prepare() error {
	if err := o.Sandbox.Install(o.Binary); err != nil {
		return fmt.Errorf("install the sandbox shim: %w", err)
	}
	home, err := os.OpenRoot(o.Places.CodexHome)
	if err != nil {
		return err
	}
	defer home.Close()
	// Codex rewrites its catalogue at each start and while idle: keep that off the disk.
	cache := filepath.Join(o.Places.Run, modelsFile)
	if target, _ := home.Readlink(modelsFile); target != cache {
		err = errors.Join(home.RemoveAll(modelsFile), home.Symlink(cache, modelsFile))
	}
	if o.CloudCA != nil {
		err = errors.Join(err, o.install(o.Places.Run, cloudCAFile, o.CloudCA))
	}
	return errors.Join(err, o.Sandbox.User.Own(o.Places.CodexHome), o.Sandbox.User.Own(o.Places.Run))
}

// install gives Codex the file dir/name, unless it already has this content.
func (o *Options) install(dir, name string, content []byte) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if current, _ := root.ReadFile(name); bytes.Equal(current, content) {
		return nil
	}
	draft := name + ".new"
	if err := errors.Join(root.RemoveAll(draft), root.WriteFile(draft, content, 0o600)); err != nil {
		return err
	}
	if user := int(o.Sandbox.User); user != 0 {
		if err := root.Lchown(draft, user, user); err != nil {
			return err
		}
	}
	return root.Rename(draft, name)
}
