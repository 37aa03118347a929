package main

import (
	"io"
	"net"
	"sync"
	"time"
)

// A relay passes TCP connections on, and is where the network fails.
type relay struct {
	from, to string

	flow sync.RWMutex // written while replies are held back

	mu       sync.Mutex
	listener net.Listener
	conns    map[*net.TCPConn]bool
}

// open listens until close.
func (r *relay) open() error {
	listener, err := net.Listen("tcp", r.from)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.listener, r.conns = listener, map[*net.TCPConn]bool{}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go r.serve(conn.(*net.TCPConn))
		}
	}()
	return nil
}

func (r *relay) serve(near *net.TCPConn) {
	defer near.Close()
	far, err := net.Dial("tcp", r.to)
	if err != nil {
		return
	}
	defer far.Close()
	r.mu.Lock()
	r.conns[near] = true
	r.mu.Unlock()
	go func() {
		io.Copy(far, near)
		far.Close()
	}()
	io.Copy(held{near, &r.flow}, far)
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.conns, near)
}

type held struct {
	to   io.Writer
	flow *sync.RWMutex
}

func (h held) Write(p []byte) (int, error) {
	h.flow.RLock()
	defer h.flow.RUnlock()
	return h.to.Write(p)
}

// stall lets requests through but holds back their replies. With drop, they are then lost with every connection.
func (r *relay) stall(d time.Duration, drop bool) {
	r.flow.Lock()
	defer r.flow.Unlock()
	if time.Sleep(d); drop {
		r.cut()
	}
}

// cut resets every connection.
func (r *relay) cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for conn := range r.conns {
		conn.SetLinger(0)
		conn.Close()
	}
}

// close also has new connections refused.
func (r *relay) close() {
	r.listener.Close()
	r.cut()
}
