package problem

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"syscall"
)

// DescribeCause returns err as a clause for a user's message. Timeouts and network errors, whose
// own text is meant for logs, are put in plain words; any other error keeps its text.
func DescribeCause(err error) string {
	if dnsErr, ok := errors.AsType[*net.DNSError](err); ok {
		return "the host name " + dnsErr.Name + " could not be resolved"
	}
	netErr, isNetErr := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, os.ErrDeadlineExceeded), isNetErr && netErr.Timeout():
		return "the request timed out"
	case errors.Is(err, context.Canceled):
		return "the request was cancelled"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "the connection was refused"
	case errors.Is(err, syscall.EHOSTUNREACH), errors.Is(err, syscall.ENETUNREACH):
		return "there is no route to the host"
	case errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "the connection closed before the response was complete"
	}
	return err.Error()
}
