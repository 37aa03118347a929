package internet

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"codexbridge/addon/e2e/rig"
)

// Host is a web server with an address of its own.
type Host struct {
	Address netip.Addr

	connections atomic.Int64
}

// Connections counts those that have reached the host, whether or not a request followed.
func (h *Host) Connections() int { return int(h.connections.Load()) }

// Serve starts a host in a range and points the name at it. It speaks HTTP on
// port 80, and HTTPS on port 443 under whatever name it is asked for.
func (n *Internet) Serve(t rig.T, within Range, name string, handler http.Handler) *Host {
	t.Helper()
	n.mu.Lock()
	n.hosts++
	host := &Host{Address: netip.MustParseAddr(fmt.Sprintf("%s.%d", within, 1+n.hosts))}
	n.mu.Unlock()
	server := &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0), ConnState: func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			host.connections.Add(1)
		}
	}}
	t.Cleanup(func() { server.Close() })
	plain, err := net.Listen("tcp", host.Address.String()+":80")
	rig.Check(t, err)
	go server.Serve(plain)
	secure, err := tls.Listen("tcp", host.Address.String()+":443", &tls.Config{GetCertificate: n.authority.issue})
	rig.Check(t, err)
	go server.Serve(secure)
	n.Point(name, host.Address)
	return host
}

type authority struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
	issued      sync.Map // since a browser that has been told to accept a certificate expects to see it again
}

func newAuthority(t rig.T, file string) *authority {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	rig.Check(t, err)
	certificate := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test internet"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(0, 0, 7),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	der, err := x509.CreateCertificate(rand.Reader, certificate, certificate, key.Public(), key)
	rig.Check(t, err)
	rig.Check(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o644))
	return &authority{certificate: certificate, key: key}
}

func (a *authority) issue(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	leaf := &x509.Certificate{
		NotBefore: a.certificate.NotBefore, NotAfter: a.certificate.NotAfter, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		Subject: pkix.Name{CommonName: "test host"}, IPAddresses: []net.IP{hello.Conn.LocalAddr().(*net.TCPAddr).IP},
	}
	if hello.ServerName != "" {
		leaf.DNSNames = []string{hello.ServerName}
	}
	der, err := x509.CreateCertificate(rand.Reader, leaf, a.certificate, a.key.Public(), a.key)
	first, _ := a.issued.LoadOrStore(fmt.Sprint(leaf.IPAddresses, leaf.DNSNames), &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: a.key})
	return first.(*tls.Certificate), err
}
