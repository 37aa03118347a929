package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"golang.org/x/sys/unix"
)

const enforce = " (enforce)"

func checkEnforcing(label string) error {
	if !strings.HasSuffix(label, enforce) {
		return fmt.Errorf("no AppArmor profile is being enforced (the label is %q)", cmp.Or(label, "none"))
	}
	return nil
}

// checkChildProfile takes the error that came of making a socket which the profile forbids.
func checkChildProfile(outside trial, child string, socket unix.Errno, confined ...trial) error {
	want := strings.TrimSuffix(outside.Label, enforce) + "//" + child + enforce
	for _, r := range confined {
		if r.Label != want {
			return fmt.Errorf("the sandbox is under %q, not %q", r.Label, want)
		}
	}
	if socket != unix.EACCES {
		return errors.New("the profile's network rules have no effect")
	}
	return nil
}

func (s *Sandbox) checkShellBanned(ctx context.Context) error {
	if err := s.User.Command(ctx, nil, "/bin/sh", "-c", ":").Run(); !errors.Is(err, fs.ErrPermission) {
		return errors.New("the profile does not forbid a shell outside the sandbox")
	}
	return nil
}
