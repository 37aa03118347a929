package main

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"codexbridge/addon/cmd/demo/house"
	"codexbridge/bridge/codex/codextest"
)

const usualAddress = "127.0.0.1:8099"

// serveBridge runs `codex-bridge serve` until ctx ends. It holds back the
// pairing link until it has signed in, so that the link opens a working chat.
func serveBridge(ctx context.Context, cloud *codextest.Cloud, home, dir, listen string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if listen == "" {
		listen = freeAddress()
	}
	bridge, data := filepath.Join(filepath.Dir(self), "codex-bridge"), filepath.Join(dir, "data")

	serve := exec.CommandContext(ctx, bridge, "serve", "--data", data, "--listen", listen, "--cloud-url", cloud.URL, "--cloud-ca", cloud.CAFile,
		"--enable-home-tools", "--home-url", home)
	serve.Env = append(os.Environ(), "CODEX_BRIDGE_HOME_TOKEN="+house.Token)
	serve.Stderr = os.Stderr
	// Its own process group keeps Ctrl-C from reaching it twice, once from here.
	serve.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	serve.Cancel = func() error { return serve.Process.Signal(syscall.SIGTERM) }
	serve.WaitDelay = 10 * time.Second
	stdout, err := serve.StdoutPipe()
	if err != nil {
		return err
	}
	if err := serve.Start(); err != nil {
		return fmt.Errorf("start the bridge (`make build` builds it): %w", err)
	}
	fmt.Printf("To use the command line with this demo: export CODEX_BRIDGE_DATA=%q\n", data)
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if strings.Contains(lines.Text(), "#pair=") {
			signIn(ctx, bridge, data)
		}
		fmt.Println(lines.Text())
	}
	if err := serve.Wait(); err != nil && ctx.Err() == nil {
		return fmt.Errorf("the bridge stopped: %w", err)
	}
	return nil
}

// signIn only reports a failure: the panel can say more about it, and try again.
func signIn(ctx context.Context, bridge, data string) {
	output, err := exec.CommandContext(ctx, bridge, "login", "--data", data).CombinedOutput()
	if err != nil && ctx.Err() == nil {
		fmt.Fprintf(os.Stderr, "demo: sign in: %v\n%s", err, output)
	}
}

func freeAddress() string {
	listener, err := net.Listen("tcp", usualAddress)
	if err != nil {
		return "127.0.0.1:0"
	}
	listener.Close()
	return usualAddress
}
