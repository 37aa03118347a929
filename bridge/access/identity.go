package access

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/crypto/ssh"

	"codexbridge/bridge/store"
)

// LoadIdentity returns the host's Ed25519 key, which it makes at the first call. The file is in OpenSSH's format.
func LoadIdentity(path string) (ssh.Signer, error) {
	stored, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		stored, err = newIdentity(path)
	}
	if err != nil {
		return nil, err
	}
	identity, err := ssh.ParsePrivateKey(stored)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w; restore it, or delete it to give this host a new identity", path, err)
	}
	return identity, nil
}

func newIdentity(path string) ([]byte, error) {
	_, key, _ := ed25519.GenerateKey(nil) // fails only with a reader of one's own
	block, err := ssh.MarshalPrivateKey(key, "codex-bridge")
	if err != nil {
		return nil, err
	}
	stored := pem.EncodeToMemory(block)
	return stored, store.WriteFile(path, bytes.NewReader(stored))
}
