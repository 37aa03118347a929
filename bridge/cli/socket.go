package cli

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
)

// viaFolder calls use with an address for the control socket of a data folder.
// A socket's path holds about 100 bytes, so where there is a /proc, it goes through an open descriptor.
func viaFolder[T any](data string, use func(address string) (T, error)) (result T, err error) {
	if runtime.GOOS != "linux" {
		return use(filepath.Join(data, "bridge", "control.sock"))
	}
	dir, err := os.Open(filepath.Join(data, "bridge"))
	if err != nil {
		return result, err
	}
	defer dir.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/control.sock", dir.Fd()))
}

// Listen opens the socket on which client commands find the server. The caller
// must hold the data folder, since a socket that is there already is replaced.
func Listen(data string) (net.Listener, error) {
	return viaFolder(data, func(address string) (net.Listener, error) {
		os.Remove(address)
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: address})
		if err != nil {
			return nil, err
		}
		listener.SetUnlinkOnClose(false) // by then the address means something else
		return listener, os.Chmod(address, 0o600)
	})
}

func dial(ctx context.Context, data string) (net.Conn, error) {
	return viaFolder(data, func(address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", address)
	})
}
