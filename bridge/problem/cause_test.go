package problem

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"
	"testing"
)

func TestDescribeCauseReplacesLowLevelText(t *testing.T) {
	for expected, cause := range map[string]error{
		"the request timed out":                                  context.DeadlineExceeded,
		"the request was cancelled":                              context.Canceled,
		"the connection was refused":                             &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED},
		"there is no route to the host":                          syscall.EHOSTUNREACH,
		"the connection closed before the response was complete": io.ErrUnexpectedEOF,
		"the host name nas.example could not be resolved":        &net.DNSError{Name: "nas.example"},
		"thread/start: unknown model":                            errors.New("unknown model"),
	} {
		err := fmt.Errorf("thread/start: %w", cause)
		if description := DescribeCause(err); description != expected {
			t.Errorf("DescribeCause(%q) = %q, expected %q", err, description, expected)
		}
	}
}
