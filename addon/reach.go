package addon

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"codexbridge/bridge/direct"
)

// Reach is how browsers get to the panel. The add-on sets only Listen.
type Reach struct {
	Listen          string
	LAN             bool
	URL             string
	TLSCert, TLSKey string
	NoPairing       bool
	Announce        []string

	Tunnel, TunnelHostKey, TunnelListen string
}

func (r *Reach) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&r.Listen, "listen", r.Listen, "the `address` to serve the panel on")
	flags.BoolVar(&r.LAN, "lan", false, "serve on all of this computer's addresses, at the port of --listen")
	flags.StringVar(&r.URL, "url", "", "the `URL` that people open, where that is a name, a proxy or a tunnel")
	flags.StringVar(&r.TLSCert, "tls-cert", "", "serve HTTPS with the certificate chain in this PEM `file`")
	flags.StringVar(&r.TLSKey, "tls-key", "", "the PEM `file` of the certificate's key")
	flags.BoolVar(&r.NoPairing, "no-pairing", false, "for debugging: let in anyone who can connect; on loopback only, unless --lan is given")
	flags.StringSliceVar(&r.Announce, "announce", nil, "at each start, send a one-time pairing link to these notification `destinations`")
	flags.StringVar(&r.Tunnel, "tunnel", "", "keep an SSH reverse tunnel to `user@host[:port]`")
	flags.StringVar(&r.TunnelHostKey, "tunnel-host-key", "", "that server's public `key`")
	flags.StringVar(&r.TunnelListen, "tunnel-listen", "127.0.0.1:8443", "the `address` that it listens on")
}

// check also settles Listen and URL.
func (r *Reach) check() error {
	host, port, err := net.SplitHostPort(r.Listen)
	if err != nil {
		return fmt.Errorf("--listen must be like 127.0.0.1:8099, not %q", r.Listen)
	}
	if r.LAN && isLoopback(host) {
		r.Listen = ":" + port
	} else if r.NoPairing && !r.LAN && !isLoopback(host) {
		r.Listen = "127.0.0.1:" + port
		slog.Warn("with pairing off, only loopback is served; add --lan to let the whole network in")
	}
	if r.URL != "" {
		r.URL = strings.TrimRight(strings.TrimSpace(r.URL), "/") + "/"
		if at, err := url.Parse(r.URL); err != nil || at.Scheme != "http" && at.Scheme != "https" || at.Host == "" || at.User != nil || strings.ContainsAny(r.URL, "?#") {
			return errors.New("--url must be like https://codex.example.com:8443")
		}
	}
	far, _, farErr := net.SplitHostPort(r.TunnelListen)
	switch {
	case (r.TLSCert == "") != (r.TLSKey == ""):
		return errors.New("--tls-cert and --tls-key go together")
	case slices.Contains(r.Announce, "list"):
		return errors.New("--announce cannot use Home Assistant's list, which the whole household sees")
	case r.Tunnel == "":
	case r.NoPairing:
		return errors.New("--no-pairing cannot be used with --tunnel, which would let the whole internet in")
	case farErr != nil:
		return fmt.Errorf("--tunnel-listen must be like 0.0.0.0:8443, not %q", r.TunnelListen)
	case !strings.HasPrefix(r.URL, "https://"):
		return errors.New("--tunnel needs --url, the https:// address at which its server is opened")
	case r.TLSCert == "" && !isLoopback(far):
		return errors.New("a tunnel needs HTTPS: give --tls-cert and --tls-key, or keep --tunnel-listen on loopback, behind that server's own HTTPS proxy")
	}
	return nil
}

func isLoopback(host string) bool {
	address, _ := netip.ParseAddr(host)
	return host == "localhost" || address.IsLoopback()
}

func (r *Reach) listen() (net.Listener, error) {
	// Read for each connection, so that a renewed certificate needs no restart.
	certificate := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		pair, err := tls.LoadX509KeyPair(r.TLSCert, r.TLSKey)
		return &pair, err
	}
	if r.TLSCert != "" {
		if _, err := certificate(nil); err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
	}
	listener, err := net.Listen("tcp", r.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	if listener = (direct.Listener{Listener: listener}); r.TLSCert != "" {
		listener = tls.NewListener(listener, &tls.Config{GetCertificate: certificate})
	}
	return listener, nil
}

// addresses returns where the panel can be opened, the likeliest for a phone first.
func (r *Reach) addresses(at *net.TCPAddr) (urls []string) {
	hosts := []net.IP{at.IP}
	if at.IP.IsUnspecified() {
		hosts = append(networkAddresses(), net.IPv4(127, 0, 0, 1))
	}
	if r.URL != "" {
		urls = append(urls, r.URL)
	}
	scheme := map[bool]string{false: "http://", true: "https://"}[r.TLSCert != ""]
	for _, host := range hosts {
		urls = append(urls, scheme+net.JoinHostPort(host.String(), strconv.Itoa(at.Port))+"/")
	}
	return urls
}

// networkAddresses returns this computer's addresses on links that are in use, IPv4 first.
func networkAddresses() (hosts []net.IP) {
	links, _ := net.Interfaces()
	for _, link := range links {
		addresses, _ := link.Addrs()
		for _, address := range addresses {
			if network, ok := address.(*net.IPNet); ok && link.Flags&net.FlagRunning != 0 && network.IP.IsGlobalUnicast() {
				hosts = append(hosts, network.IP)
			}
		}
	}
	slices.SortStableFunc(hosts, func(a, b net.IP) int { return cmp.Compare(len(b.To4()), len(a.To4())) })
	return hosts
}
