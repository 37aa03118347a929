package sandbox

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"codexbridge/bridge/sandbox/shim"
)

// acceptRetryDelay is the wait after a failed accept, such as when no descriptor is free.
const acceptRetryDelay = 100 * time.Millisecond

// OpenGate holds back each of Codex's sandboxes that can write to directory until onLaunch returns.
// onLaunch gets the last arguments of the sandboxed program, and returns a function that is called when
// the sandbox has ended. closeGate releases all sandboxes, and returns once no callback is running.
func (u User) OpenGate(directory string, onLaunch func(arguments []string) (onExit func())) (closeGate func(), err error) {
	address, err := shim.GetGateAddress(directory)
	if err != nil {
		return nil, fmt.Errorf("get the gate address of %s: %w", directory, err)
	}
	listener, err := net.ListenUnix("unixpacket", &net.UnixAddr{Name: address})
	if err != nil {
		return nil, fmt.Errorf("open the gate of %s: %w", directory, err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var handlers sync.WaitGroup
	handlers.Go(func() {
		for ctx.Err() == nil {
			connection, err := listener.AcceptUnix()
			if err == nil {
				handlers.Go(func() { u.serveLaunch(ctx, connection, onLaunch) })
				continue
			}
			select {
			case <-ctx.Done():
			case <-time.After(acceptRetryDelay):
			}
		}
	})
	return func() {
		cancel()
		listener.Close()
		handlers.Wait()
	}, nil
}

func (u User) serveLaunch(ctx context.Context, connection *net.UnixConn, onLaunch func([]string) func()) {
	defer connection.Close()
	defer context.AfterFunc(ctx, func() { connection.Close() })()
	if !u.isPeer(connection) {
		return
	}
	message := make([]byte, shim.MaxGateMessage)
	size, err := connection.Read(message)
	if err != nil {
		return
	}
	onExit := onLaunch(strings.Split(string(message[:size]), "\x00"))
	defer onExit()
	if _, err := connection.Write([]byte{1}); err == nil {
		io.Copy(io.Discard, connection) // until the shim exits
	}
}

// isPeer reports whether the other end of connection runs as the user of the sandboxes.
func (u User) isPeer(connection *net.UnixConn) (matches bool) {
	expectedID := int(u)
	if u == 0 {
		expectedID = os.Getuid()
	}
	raw, err := connection.SyscallConn()
	if err != nil {
		return false
	}
	raw.Control(func(fd uintptr) {
		peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
		matches = err == nil && int(peer.Uid) == expectedID
	})
	return matches
}
