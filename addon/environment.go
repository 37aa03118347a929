package addon

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/joho/godotenv"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// homeTokenVariable has no flag, since any user can read a command line.
const homeTokenVariable = "CODEX_BRIDGE_HOME_TOKEN"

// lineFeeds keeps a comment from swallowing the lines after it, in a file that ends them with carriage returns.
var lineFeeds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// fill gives each flag that was not used the value of its variable: the
// environment's, or else the settings file's. That file is never looked for in
// the working folder, where a project could name the programs to be run.
func (s *Settings) fill(flags *pflag.FlagSet, file string) error {
	named := cmp.Or(file, os.Getenv("CODEX_BRIDGE_ENV_FILE"))
	file = cmp.Or(named, filepath.Join(s.Data, ".env"))
	text, err := os.ReadFile(file)
	if err != nil && (named != "" || !errors.Is(err, fs.ErrNotExist)) {
		return err
	}
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	home, _ := os.UserHomeDir() // the library takes $HOME from the file alone
	saved, err := godotenv.Unmarshal(fmt.Sprintf("HOME=%q\n%s", home, lineFeeds.Replace(string(text))))
	delete(saved, "HOME")
	if err != nil { // whose own words quote the file, token and all
		return fmt.Errorf("%s: each line must be NAME=value or a # comment, with its quotes closed", file)
	}
	take := func(name string) string {
		defer delete(saved, name)
		return fromHome(cmp.Or(strings.TrimSpace(os.Getenv(name)), strings.TrimSpace(saved[name])))
	}
	s.HomeToken = take(homeTokenVariable)
	os.Unsetenv(homeTokenVariable)
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "CODEX_BRIDGE_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := take(name); value != "" && !flag.Changed && err == nil && flag.Value.Set(value) != nil {
			err = fmt.Errorf("%s: %q is not a valid %s", name, value, strings.Replace(flag.Value.Type(), "bool", "switch; write true or false", 1))
		}
	})
	s.LAN = s.LAN && (!s.NoPairing || flags.Changed("lan")) // a setting kept for paired use must not let everyone in
	for name := range saved {
		return fmt.Errorf("%s: %.40q is not a setting that this file can hold; see `codex-bridge serve --help`", file, name)
	}
	return err
}

// fromHome spells out a leading ~/, in a value that no shell has seen.
func fromHome(value string) string {
	if rest, found := strings.CutPrefix(value, "~/"); found {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	return value
}
