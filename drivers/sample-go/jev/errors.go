// Package jev is a small System One client, with judges and an agent loop.
package jev

import "fmt"

// Kind tells a guard whether it may fail open.
type Kind int

const (
	Misuse       Kind = iota // The host's input or configuration is wrong.
	Outage                   // No valid reply came, and none would have for any other input.
	Refused                  // The backend has no answer for this very input.
	Uncalibrated             // Bands refused the Decision.
)

// Error is the package's own error. It never quotes a server, which may echo the key.
type Error struct {
	Kind    Kind
	Message string
	Status  int // The HTTP status, or 0 if that was not the fault.
}

func (e *Error) Error() string { return e.Message }

func fail(kind Kind, format string, args ...any) error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}
