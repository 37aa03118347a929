package imagetest

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"codexbridge/addon/e2e/rig"
)

// Manifest is config.yaml. It has only keys that the Supervisor knows, and
// none of those that give an add-on more of the host.
type Manifest struct {
	Name, Version, Slug, Description string
	Image, URL                       string
	Arch                             []string
	HomeAssistant                    string // the lowest version of Core

	Init, Tmpfs      bool
	Timeout          int
	Watchdog         string
	HomeAssistantAPI bool `yaml:"homeassistant_api"`
	SupervisorAPITCP bool `yaml:"supervisor_api_tcp"`
	CoreAPIProxy     bool `yaml:"homeassistant_api_proxy"`
	Stdin            bool `yaml:"stdin"`
	Map              []Mapping

	Ingress       bool
	IngressPort   int    `yaml:"ingress_port"`
	IngressStream bool   `yaml:"ingress_stream"`
	PanelTitle    string `yaml:"panel_title"`
	PanelIcon     string `yaml:"panel_icon"`
	PanelAdmin    bool   `yaml:"panel_admin"`

	Backup        string
	BackupPre     string   `yaml:"backup_pre"`
	BackupPost    string   `yaml:"backup_post"`
	BackupExclude []string `yaml:"backup_exclude"`

	Options map[string]any
	Schema  map[string]string
}

// Mapping is a folder of the host that the add-on asks for.
type Mapping struct {
	Type     string
	ReadOnly *bool `yaml:"read_only"`
}

// ReadYAML fails on a key that T lacks. The Supervisor would drop a misspelt one silently.
func ReadYAML[T any](t rig.T, file ...string) (value T) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(file...))
	rig.Check(t, err)
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%s: %v", filepath.Join(file...), err)
	}
	return value
}

// InstalledSlug is the slug behind a repository's hash, as the Supervisor names things.
func (m Manifest) InstalledSlug() string { return "0123abcd_" + m.Slug }

// Excludes reports whether a backup leaves out the file, given by its path on
// the host. Like Python's PurePath.match, it compares from the right.
func (m Manifest) Excludes(file string) bool {
	parts := strings.Split(file, "/")
	return slices.ContainsFunc(m.BackupExclude, func(pattern string) bool {
		tail := parts[max(0, len(parts)-strings.Count(pattern, "/")-1):]
		matched, _ := path.Match(pattern, strings.Join(tail, "/"))
		return matched
	})
}
