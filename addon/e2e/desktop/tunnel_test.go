//go:build system

package desktop

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/api"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/transcript"
)

// sshd is a real server, in namespaces of its own, where one ordinary account is all there is.
type sshd struct {
	t                  *testing.T
	dir, address, user string
	process            *rig.Command
}

func newSSHD(t *testing.T) *sshd {
	s := &sshd{t: t, dir: rig.TempDir(t), address: rig.FreeAddress(t), user: "tunnel"}
	for _, kind := range []string{"ed25519", "ecdsa"} {
		rig.Spawn(t, nil, nil, fetched(t, "bin/ssh-keygen"), "-q", "-N", "", "-t", kind, "-f", filepath.Join(s.dir, kind)).Result()
	}
	s.write("sshd.conf", fmt.Sprintf("ListenAddress %s\nHostKey %[2]s/ecdsa\nHostKey %[2]s/ed25519\nAuthorizedKeysFile %[2]s/authorized\n"+
		"PidFile none\nStrictModes no\nAllowTcpForwarding remote\nPerSourcePenalties no\n", s.address, s.dir))
	return s
}

func (s *sshd) write(name, content string) string {
	path := filepath.Join(s.dir, name)
	rig.Check(s.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (s *sshd) key(kind string) string {
	key, err := os.ReadFile(filepath.Join(s.dir, kind+".pub"))
	rig.Check(s.t, err)
	return string(key)
}

func (s *sshd) start() {
	accounts := s.write("passwd", s.user+":unusable:60998:60998::/:/bin/sh\n")
	s.process = rig.Spawn(s.t, nil, nil, "unshare", "--map-user=60998", "--map-group=60998", "--pid", "--kill-child", "--mount", "--keep-caps",
		"sh", "-c", `mount --bind "$0" /etc/passwd && exec "$@"`, accounts, fetched(s.t, "bin/sshd"), "-D", "-e", "-f", filepath.Join(s.dir, "sshd.conf"))
	rig.AwaitListener(s.t, s.address)
}

// certificate saves the one that httptest has for 127.0.0.1, and returns a client that trusts it.
func (s *sshd) certificate() (cert, key string, client *http.Client) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	der, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	rig.Check(s.t, err)
	return s.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))),
		s.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))), server.Client()
}

func awaitTunnel(t *testing.T, b *rig.Bridge, fault string) (host api.HostStatus) {
	t.Helper()
	rig.Eventually(t, "the tunnel's fault to be "+fault, func() bool {
		host = rig.Decode[api.HostStatus](t, b.CLI("host", "--json").Result())
		return strings.Contains(host.TunnelFault, fault) && (fault != "" || host.TunnelFault == "")
	})
	return host
}

func TestChatStreamsThroughARealSSHDAndOutlivesItsRestart(t *testing.T) {
	t.Parallel()
	far := rig.FreeAddress(t)
	server := newSSHD(t)
	cert, key, https := server.certificate()
	server.start()
	b := rig.New(t, programs, "--tunnel", server.user+"@"+server.address, "--tunnel-listen", far, "--url", "https://"+far, "--tls-cert", cert, "--tls-key", key)

	flags := b.Flags
	b.Flags = append(flags, "--tunnel-host-key", newSSHD(t).key("ed25519"))
	b.Server = b.Serve()
	b.Server.AwaitOutput("fingerprint")
	host := awaitTunnel(t, b, "host key mismatch")
	b.Stop()

	server.write("authorized", fmt.Sprintf(`restrict,port-forwarding,permitlisten="%s",command="/bin/false" %s`+"\n", far, host.PublicKey))
	b.Flags = append(flags, "--tunnel-host-key", "[127.0.0.1]:22 "+server.key("ed25519"))
	b.Server = b.Serve()
	b.Server.AwaitOutput("fingerprint")
	awaitTunnel(t, b, "")
	b.SignIn()

	url, code := rig.ParseLink(t, b.Server.Stdout.String())
	phone := rig.NewClient(t, url)
	phone.Transport = https.Transport
	phone.Do(http.MethodGet, "api/chats", nil).Refused(http.StatusUnauthorized) // although it arrives from loopback
	cookie := phone.Post("api/pair", rig.Body{"code": code}).Cookies()[0]
	if phone.Header.Set("Cookie", cookie.Name+"="+cookie.Value); url != "https://"+far || !cookie.Secure {
		t.Fatalf("paired at %s with %v", url, cookie)
	}
	b.Cloud.Script("tell", codextest.Say("Before, ").Hold("restart", "and after."))
	chat := phone.NewChat(rig.Body{})
	turn := chat.Send("tell")
	chat.AwaitText(turn, transcript.Answer, "Before, ")

	server.process.Signal(syscall.SIGKILL)
	chat.AwaitClose()
	server.start()
	awaitTunnel(t, b, "")
	https.CloseIdleConnections()
	chat = phone.Open(chat.ID)
	b.Cloud.Release("restart")
	chat.AwaitText(turn, transcript.Answer, "Before, and after.")
	chat.AwaitEnd(turn, transcript.Completed)
}
