package addon

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func settingsFrom(t *testing.T, file string, args ...string) (Settings, error) {
	s := defaults()
	s.Data = t.TempDir()
	if err := os.WriteFile(filepath.Join(s.Data, ".env"), []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := serveCommand(&s)
	if err := cmd.ParseFlags(args); err != nil {
		t.Fatal(err)
	}
	if err := s.fill(cmd.Flags(), ""); err != nil {
		return s, err
	}
	err := s.check()
	return s, err
}

func TestEveryLineOfTheExampleIsASetting(t *testing.T) {
	example, err := os.ReadFile("../docs/example.env")
	if err != nil {
		t.Fatal(err)
	}
	s, err := settingsFrom(t, strings.ReplaceAll(string(example), "#CODEX", "CODEX"))
	if err != nil || s.Listen != ":8099" || s.URL != "https://codex.example.com:8443/" || !s.EnableHomeTools {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestFlagBeatsVariableBeatsFile(t *testing.T) {
	t.Setenv("CODEX_BRIDGE_LOG_LEVEL", "error")
	t.Setenv("CODEX_BRIDGE_MAX_PARALLEL_TURNS", "2")
	asSaved := "\ufeffCODEX_BRIDGE_HOME_TOKEN = 'a.b' # mine\r\n\r\nexport CODEX_BRIDGE_LOG_LEVEL=debug\r\nCODEX_BRIDGE_MAX_PARALLEL_TURNS=1"
	if s, err := settingsFrom(t, asSaved, "--max-parallel-turns", "3"); err != nil || s.HomeToken != "a.b" || s.LogLevel != "error" || s.MaxParallelTurns != 3 {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestTheFileIsReadAsPeopleSaveIt(t *testing.T) {
	t.Setenv("HOME", "/home/some one")
	file, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("# mine\rCODEX_BRIDGE_LOG_LEVEL=Debug\rCODEX_BRIDGE_TLS_CERT=~/cert.pem\r\nCODEX_BRIDGE_TLS_KEY=$HOME/key.pem\r\n")
	if s, err := settingsFrom(t, file); err != nil || s.LogLevel != "debug" || s.TLSCert != "/home/some one/cert.pem" || s.TLSKey != "/home/some one/key.pem" {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestBadSettingsNameTheirCause(t *testing.T) {
	const tunnel = "--tunnel a@b --url https://b "
	for _, test := range []struct{ file, flags, want string }{
		{file: "CODEX_BRIDGE_LANN=true", want: "CODEX_BRIDGE_LANN"},
		{file: "CODEX_BRIDGE_LAN=yes", want: "true or false"},
		{file: `CODEX_BRIDGE_HOME_TOKEN="private`, want: "quotes"},
		{flags: "--listen 8099", want: "--listen"},
		{flags: "--url example.com", want: "--url"},
		{flags: "--tls-cert a", want: "--tls-key"},
		{flags: "--tunnel a@b --url http://b", want: "https://"},
		{flags: tunnel + "--no-pairing", want: "--no-pairing"},
		{flags: tunnel + "--tunnel-listen 0.0.0.0:80", want: "HTTPS"},
	} {
		if _, err := settingsFrom(t, test.file, strings.Fields(test.flags)...); err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "private") {
			t.Errorf("%+v: %v", test, err)
		}
	}
}

func TestPairingOffServesTheNetworkOnlyWhenAskedInWords(t *testing.T) {
	if s, err := settingsFrom(t, "CODEX_BRIDGE_LAN=true", "--no-pairing"); err != nil || s.Listen != "127.0.0.1:8099" {
		t.Errorf("with the network on in the file, it listens on %s, %v", s.Listen, err)
	}
	for flags, want := range map[string]string{
		"--no-pairing --listen 0.0.0.0:81": "127.0.0.1:81", "--no-pairing --listen [::1]:81": "[::1]:81",
		"--no-pairing --lan": ":8099", "--lan --listen 192.0.2.1:81": "192.0.2.1:81", "--listen :81": ":81",
	} {
		if s, err := settingsFrom(t, "", strings.Fields(flags)...); err != nil || s.Listen != want {
			t.Errorf("%s listens on %s, %v", flags, s.Listen, err)
		}
	}
}
