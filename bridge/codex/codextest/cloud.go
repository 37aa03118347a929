package codextest

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"path/filepath"
	"sync"
	"time"
)

// Cloud is a running stand-in. Its methods are safe for concurrent use.
type Cloud struct {
	URL    string // https://127.0.0.1:PORT
	CAFile string // the PEM certificate that Codex must trust

	server *http.Server

	mu         sync.Mutex
	auth       auth
	models     []Model
	modelsETag string // not yet sent
	usage      []Window
	scripts    map[string][]Step
	plays      map[string]*play // by thread and turn
	gates      map[string]chan struct{}
	requests   []Request
	onDelta    func(Delta)
}

// object is a JSON object on its way to Codex.
type object = map[string]any

// Start serves a new cloud on a free loopback port and writes its CA
// certificate into dir, which must exist.
func Start(dir string) (*Cloud, error) {
	caFile, err := filepath.Abs(filepath.Join(dir, "cloud-ca.pem"))
	if err != nil {
		return nil, err
	}
	certificate, err := issueCertificate(caFile)
	if err != nil {
		return nil, fmt.Errorf("make the cloud's certificate: %w", err)
	}
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{certificate}})
	if err != nil {
		return nil, fmt.Errorf("start the cloud: %w", err)
	}
	now := time.Now().Truncate(time.Second)
	c := &Cloud{
		URL:    "https://" + listener.Addr().String(),
		CAFile: caFile,
		auth:   auth{account: DefaultAccount, mode: LoginAutomatic, grants: map[string]*grant{}},
		models: DefaultModels,
		usage: []Window{
			{Minutes: 300, UsedPercent: 12, ResetsAt: now.Add(3 * time.Hour)},
			{Minutes: 10080, UsedPercent: 34, ResetsAt: now.Add(4 * 24 * time.Hour)},
		},
	}
	c.Forget()
	// A Codex that is killed mid-handshake is routine here, and not worth a log line.
	c.server = &http.Server{Handler: c.routes(), ErrorLog: log.New(io.Discard, "", 0)}
	go c.server.Serve(listener)
	return c, nil
}

// Close stops listening and cuts every response, held ones included.
func (c *Cloud) Close() error { return c.server.Close() }

func (c *Cloud) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /api/accounts/deviceauth/usercode", c.startLogin)
	mux.HandleFunc("POST /api/accounts/deviceauth/token", c.pollLogin)
	mux.HandleFunc("POST /oauth/token", c.issueTokens)
	mux.HandleFunc("POST /oauth/revoke", c.revoke)
	mux.HandleFunc("GET /backend-api/wham/accounts/check", c.signedIn(checkAccount))
	mux.HandleFunc("GET /backend-api/wham/usage", c.signedIn(c.readUsage))
	mux.HandleFunc("GET /backend-api/codex/models", c.signedIn(c.listModels))
	mux.HandleFunc("POST /backend-api/codex/alpha/search", c.signedIn(func(Account) object {
		return object{"output": SearchResult, "encrypted_output": "x"}
	}))
	mux.HandleFunc("POST /backend-api/codex/images/generations", c.signedIn(func(Account) object {
		return object{"created": 1, "data": []object{{"b64_json": Picture()}}}
	}))
	mux.HandleFunc("POST /backend-api/codex/responses", c.respond)
	mux.HandleFunc("GET /backend-api/codex/responses", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUpgradeRequired) // makes Codex give up its WebSocket for SSE at once
	})
	return mux
}

// locked runs f while holding the cloud's mutex.
func (c *Cloud) locked(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f()
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	w.Write(encode(body))
}

// encode marshals a value of this package's own making, which cannot fail.
func encode(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(fmt.Sprintf("codextest: %v", err))
	}
	return data
}
