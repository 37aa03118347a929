// Package mcp puts the tools of MCP servers behind the door: remote ones,
// reached only through egress, and the catalogue's isolated workers.
//
// Tool lists are stored, so nothing connects until a call or a person needs it,
// and a session ends when it is idle. A session carries one call at a time:
// whatever its server asks belongs to that call's chat, and whatever goes wrong
// fails that call alone. Credentials and a URL's path are never given back.
package mcp

import (
	"context"
	"io"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
	"codexbridge/bridge/tools"
	"codexbridge/bridge/worker"
)

// Workers is the catalogue of isolated servers.
type Workers interface {
	Packages() ([]worker.WorkerPackage, error)
	Start(ctx context.Context, id, revision, digest string) (io.ReadWriteCloser, error)
}

// Options say what is switched on, and what the service works with.
type Options struct {
	Enabled, Local, Stdio bool

	DB        *store.DB
	Changes   *feed.Changes
	Workers   Workers
	IdleAfter time.Duration // how long an unused session lasts
	Version   string
}

// Service holds the saved servers. It is a tools.Provider.
type Service struct {
	options Options
	life    context.Context
	stop    context.CancelFunc
	offer   atomic.Pointer[offer]

	starting sync.Mutex // orders the start of a job before the wait for all
	jobs     sync.WaitGroup

	mu      sync.Mutex
	servers map[string]*server
}

// A server is a record and what is known of it since the start. Service.mu guards its fields.
type server struct {
	record
	link    *link
	fault   *problem.Problem // of the last attempt to reach it
	retired []string         // the secrets before the last change, which it may still echo
	signIn  *signIn
	demand  []string // the WWW-Authenticate with which it last asked for more rights

	refreshing sync.Mutex // a refresh token may be good for one use
}

// An offer is what the door reads for every call, without a lock.
type offer struct {
	servers []tools.Server
	secrets tools.Redactor
}

// Open reads the saved servers, and connects to none.
func Open(options Options) (*Service, error) {
	s := &Service{options: options, servers: map[string]*server{}}
	s.life, s.stop = context.WithCancel(context.Background())
	err := options.DB.View(func(tx store.Tx) error {
		return records.Each(tx, "", "", func(name string, r record) error {
			saved := &server{record: r}
			s.servers[name] = saved
			s.relink(saved)
			if r.Package != "" {
				saved.fault = s.outdated(r)
			}
			return nil
		})
	})
	s.publish()
	return s, err
}

// Run waits for ctx, and then ends every session and sign-in.
func (s *Service) Run(ctx context.Context) {
	<-ctx.Done()
	s.starting.Lock()
	s.stop()
	s.starting.Unlock()
	s.jobs.Wait()
}

// spawn starts a job that ends with the service's life.
func (s *Service) spawn(job func()) {
	s.starting.Lock()
	defer s.starting.Unlock()
	if s.life.Err() == nil {
		s.jobs.Go(job)
	} else {
		go job()
	}
}

// Servers implements tools.Provider. Every turn gets the same.
func (s *Service) Servers(*tools.Turn) []tools.Server { return s.offer.Load().servers }

// Secrets knows what must reach neither the model nor a transcript.
func (s *Service) Secrets() tools.Redactor { return s.offer.Load().secrets }

// publish tells the door and the open pages of a change. The caller holds the lock.
func (s *Service) publish() {
	var next offer
	var secrets []string
	for _, name := range slices.Sorted(maps.Keys(s.servers)) {
		saved := s.servers[name]
		secrets = slices.Concat(secrets, saved.secrets(), saved.retired)
		if state, _ := s.obstacle(saved); state == "" {
			next.servers = append(next.servers, s.offered(saved))
		}
	}
	next.secrets = tools.NewRedactor(secrets)
	s.offer.Store(&next)
	s.changed()
}

func (s *Service) changed() { s.options.Changes.Note("mcp") }

// with calls use on the named server, holding the lock.
func (s *Service) with(name string, use func(*server) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	saved := s.servers[name]
	if saved == nil {
		return problem.New(problem.NotFound, "not_found", "There is no MCP server named %.80q.", name)
	}
	return use(saved)
}

// save makes next the server's record, on disk first. The caller holds the lock.
func (s *Service) save(saved *server, next record) error {
	kept := next.secrets()
	dropped := slices.DeleteFunc(saved.secrets(), func(secret string) bool { return slices.Contains(kept, secret) })
	err := s.options.DB.Update(func(tx store.Tx) error {
		if len(dropped) > 0 && next.Grant == nil { // a refresh is too frequent to compact for
			if err := store.MarkWasted(tx); err != nil {
				return err
			}
		}
		return records.Put(tx, next.Name, next)
	})
	if err != nil {
		return err
	}
	if saved.record = next; len(dropped) > 0 {
		saved.retired = dropped
	}
	s.publish()
	return nil
}
