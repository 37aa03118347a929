//go:build linux

package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"

	"golang.org/x/sys/unix"

	"codexbridge/bridge/sandbox/shim"
)

// StartWithOutlet starts argv in a cell that bypasses the shim, under the
// resource limits of a command, once prepare has given it its files. The
// listener is OutletAddress on the cell's own loopback interface: it is made in
// there and handed out, so nothing needs to relay. On an error, the command has ended.
func (s *Sandbox) StartWithOutlet(ctx context.Context, cell Cell, prepare func(*exec.Cmd), argv ...string) (*exec.Cmd, net.Listener, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	defer unix.Close(pair[0])
	theirs := os.NewFile(uintptr(pair[1]), "outlet")
	cmd := s.Confine(ctx, cell, append([]string{filepath.Join(s.ShimDir, outletName)}, argv...)...)
	prepare(cmd)
	cmd.Stdin = theirs
	err = cmd.Start()
	theirs.Close()
	if err != nil {
		return nil, nil, err
	}
	listener, err := receiveListener(pair[0])
	if err != nil {
		cmd.Cancel()
		cmd.Wait()
		return nil, nil, fmt.Errorf("open the sandbox's outlet: %w", err)
	}
	return cmd, listener, nil
}

func receiveListener(socket int) (net.Listener, error) {
	control := make([]byte, unix.CmsgSpace(4))
	_, n, _, _, err := unix.Recvmsg(socket, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	messages, _ := unix.ParseSocketControlMessage(control[:n])
	if len(messages) == 0 {
		return nil, cmp.Or(err, errors.New("the sandbox ended early"))
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fds[0]), "outlet")
	defer file.Close()
	return net.FileListener(file)
}

// runOutlet listens, sends the listener down its standard input, and becomes the program in args.
func runOutlet(args []string) error {
	if len(args) == 0 {
		return errors.New("expected a command")
	}
	if err := shim.Restrain(); err != nil {
		return fmt.Errorf("set resource limits: %w", err)
	}
	// By hand, since package net would first try sockets that the profile forbids.
	address := netip.MustParseAddrPort(OutletAddress)
	listener, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	err = cmp.Or(unix.Bind(listener, &unix.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}), unix.Listen(listener, unix.SOMAXCONN))
	if err == nil {
		err = unix.Sendmsg(0, []byte{0}, unix.UnixRights(listener), nil, 0)
	}
	if err != nil {
		return err
	}
	return unix.Exec(args[0], args, os.Environ())
}
