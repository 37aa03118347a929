package attach

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/history"
)

// AttachedServer is what can be looked up of the server. Nothing here changes it.
type AttachedServer struct {
	Home     string          `json:"home"`
	Plugins  []ServerPlugin  `json:"plugins" jsonschema:"the installed ones"`
	Settings []ServerSetting `json:"settings" jsonschema:"those that have a value, by key"`
}

// ServerPlugin is a plugin of the server's.
type ServerPlugin struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Version     string `json:"version"`
	Enabled     bool   `json:"enabled"`
}

// ServerSetting is one value of the server's configuration.
type ServerSetting struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Hidden bool   `json:"hidden,omitempty" jsonschema:"it could be a secret, so the value is left out"`
}

// Describe asks the server for its plugins and its configuration.
func (s *Service) Describe(ctx context.Context) (AttachedServer, error) {
	l, err := s.current(ctx)
	if err != nil {
		return AttachedServer{}, err
	}
	config, err := l.session.Configuration(ctx, "")
	plugins, failed := l.session.Plugins(ctx)
	if err = cmp.Or(err, failed); err != nil {
		return AttachedServer{}, history.Explain(err)
	}
	server := AttachedServer{Home: l.session.Home(), Plugins: []ServerPlugin{}, Settings: settingsOf(gjson.ParseBytes(config), nil, []ServerSetting{})}
	slices.SortFunc(server.Settings, func(a, b ServerSetting) int { return strings.Compare(a.Key, b.Key) })
	for _, p := range plugins {
		server.Plugins = append(server.Plugins, ServerPlugin{p.ID, cmp.Or(p.Interface.DisplayName, p.Name), p.Interface.ShortDescription, cmp.Or(p.LocalVersion, p.Version), p.Enabled})
	}
	return server, nil
}

// A secret can stand under any name, so text is shown only where it is known not to be one.
var (
	plain = strings.Fields(`model review_model model_provider oss_provider model_reasoning_effort plan_mode_reasoning_effort model_reasoning_summary
		model_verbosity service_tier personality profile approval_policy approvals_reviewer approval_mode default_tools_approval_mode sandbox_mode
		default_permissions extends writable_roots trust_level web_search file_opener project_root_markers project_doc_fallback_filenames inherit
		cli_auth_credentials_store mcp_oauth_credentials_store forced_login_method persistence wire_api enabled_tools disabled_tools source_type`)
	// Below these, people choose the names.
	private = strings.Fields("env set headers http_headers env_http_headers query_params auth oauth otel desktop responses_api_metadata")
)

func settingsOf(value gjson.Result, path []string, settings []ServerSetting) []ServerSetting {
	if value.IsObject() {
		for key, inner := range value.ForEach {
			settings = settingsOf(inner, append(path, key.Str), settings)
		}
		return settings
	}
	if len(path) == 0 || value.Type == gjson.Null || value.Raw == "[]" {
		return settings
	}
	setting, name := ServerSetting{Key: strings.Join(path, ".")}, path[len(path)-1]
	address, err := url.Parse(value.Str)
	switch {
	case slices.ContainsFunc(path, func(key string) bool { return slices.Contains(private, key) }):
		setting.Hidden = true
	case value.IsBool(), value.Type == gjson.Number, slices.Contains(plain, name):
		setting.Value = value.String()
	case strings.HasSuffix(name, "url") && err == nil && address.Host != "":
		setting.Value = address.Scheme + "://" + address.Host + "/…"
	default:
		setting.Hidden = true
	}
	return append(settings, setting)
}
