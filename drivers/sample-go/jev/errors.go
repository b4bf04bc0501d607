// Package jev is a small System One client, with judges and an agent loop.
package jev

import "fmt"

// Kind tells a guard whether it may fail open.
type Kind int

const (
	Misuse       Kind = iota // The host's input or configuration is wrong.
	Backend                  // No valid reply came.
	Uncalibrated             // Bands refused the Decision.
)

// Error is the package's own error. It never quotes a server, which may echo the key.
type Error struct {
	Kind    Kind
	Message string
}

func (e *Error) Error() string { return e.Message }

func fail(kind Kind, format string, args ...any) error {
	return &Error{kind, fmt.Sprintf(format, args...)}
}
