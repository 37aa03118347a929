// Package problem defines the errors that are meant for people: a stable code
// and a sentence that says what to do next. Any other error is a fault, which
// the API logs and reports only in general terms.
package problem

import "fmt"

// Kind sorts problems by who can mend them. The API maps it to a status.
type Kind int

const (
	Invalid Kind = iota
	Unpaired
	Forbidden
	NotFound
	Conflict
	TooLarge
	TooMany
	Unavailable
)

// Problem is an error whose message is fit to show.
type Problem struct {
	Kind    Kind   `json:"-"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

// New returns a problem with a formatted message.
func New(kind Kind, code, format string, args ...any) *Problem {
	return &Problem{kind, code, fmt.Sprintf(format, args...)}
}

func (p *Problem) Error() string { return p.Message }

// Quote gives a server's words for a message, whole or not at all: a secret
// among them that was cut short would no longer be recognised and removed.
func Quote(words string) string {
	if len(words) > 100 {
		return "(too long to show)"
	}
	return fmt.Sprintf("%q", words)
}

// DiskFull is what people are told of ENOSPC, wherever it arose.
var DiskFull = New(Unavailable, "disk_full", "The disk is full. Free some space, then try again.")
