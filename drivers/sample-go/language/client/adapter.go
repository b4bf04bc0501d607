// The adapter for a Jev client. It only translates: it sorts, checks and retries nothing.
package main

import (
	"os"
	"runtime"
	// YOUR SDK: import it here, and require it in go.mod.
)

// YOUR SDK: the types of its client and of its own errors, such as *jev.Client and *jev.Error.
type client = any
type ownError = noOwnError

func main() {
	// YOUR SDK: return the HTTP status that the error holds, or 0.
	statusOf := func(err ownError) int { return 0 }
	serve(operations{"hello": hello, "evaluate": evaluate}, statusOf)
}

func hello(message) any {
	// YOUR SDK: name it. Claim "wire.requests" in place of "wire" if it has no retries or timeout.
	return object{
		"protocol":     1,
		"sdk":          object{"name": "your-sdk", "version": "0.0.0"},
		"runtime":      runtime.Version(),
		"capabilities": []string{"wire", "scenarios", "reuse"},
		"lacks":        object{"ordered-maps": "Go's maps have no order"},
	}
}

func newClient(spec classifierSpec, apiKey string) client {
	// YOUR SDK: build it from spec.BaseURL and spec.Model, and from spec.Timeout (in seconds) and
	// spec.Retries unless they are nil. Pass what it returns with an error through must.
	panic("fill in the places marked YOUR SDK in adapter.go")
}

func evaluate(m message) any {
	spec := m.Classifier
	sdk := kept(spec.Keep, func() client { return newClient(spec, os.Getenv(spec.APIKeyEnv)) })
	// YOUR SDK: build its question types, from maps of "type", "instructions" and "criteria".
	state, questions := stateOf(m), owned(m, "questions", value(m.Questions).(object))
	return evaluating(m, []any{state, questions}, func() (any, error) {
		// YOUR SDK: call it, and return its Decision in the shape of a System One reply.
		_ = sdk
		panic("fill in the places marked YOUR SDK in adapter.go")
	})
}
