package direct

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"
)

// The data is many times what a pipe or a socket holds, so both must wait and carry on.
func TestDataPassesWholeFromPipeToSocket(t *testing.T) {
	want := make([]byte, 16<<20)
	rand.Read(want)
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		defer w.Close()
		w.Write(want)
	}()
	go func() {
		if conn, err := (Listener{listener}).Accept(); err == nil {
			defer conn.Close()
			data, _ := io.ReadAll(Pipe(r))
			conn.Write(data)
		}
	}()
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	if got, err := io.ReadAll(client); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%d of %d bytes arrived: %v", len(got), len(want), err)
	}
}

func TestReadObeysItsDeadline(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	defer r.Close()
	r.SetReadDeadline(time.Now().Add(time.Millisecond))
	if _, err := Pipe(r).Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
