package jev

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
)

// ToolCall is a call that the model wants to make.
type ToolCall struct {
	ID, Name  string
	Arguments map[string]any
}

// Request is a question for a human. Data is plain JSON, so that a halted run can be saved.
type Request struct {
	ID     string `json:"id"`
	Kind   string `json:"kind"`
	Prompt string `json:"prompt"`
	Data   any    `json:"data"`
}

// Approval is the human's answer to the Request with this ID.
type Approval struct {
	ID string
	OK bool
}

// Ruling is a hook's word on a call. The zero value passes it on; none overrides another hook.
type Ruling struct {
	Denied   bool
	Reason   string
	Requests []Request
}

func Deny(reason string) Ruling  { return Ruling{Denied: true, Reason: reason} }
func Ask(request Request) Ruling { return Ruling{Requests: []Request{request}} }

// Hook is heard before a tool runs.
type Hook func(context.Context, ToolCall) Ruling

// Chain hears every hook before a human is asked, so an approval can never skip a denial.
func Chain(hooks ...Hook) Hook {
	return func(ctx context.Context, call ToolCall) Ruling {
		var requests []Request
		for _, hook := range hooks {
			ruling := hook(ctx, call)
			if ruling.Denied {
				return ruling
			}
			requests = append(requests, ruling.Requests...)
		}
		return Ruling{Requests: requests}
	}
}

// Guardrail makes a hook of a check that returns "allow", or the reason to deny.
func Guardrail(check func(ToolCall) string) Hook {
	return func(_ context.Context, call ToolCall) Ruling {
		if verdict := check(call); verdict != "allow" {
			return Deny(verdict)
		}
		return Ruling{}
	}
}

// Guard puts a judge that rules by Bands before tools.
type Guard struct {
	Judge      Judge
	Classifier Classifier
	Only       []string // If not nil, other tools go unjudged.
	FailOpen   bool     // Pass the call on when the backend fails.
}

// Hook judges the state {"tool", "arguments"}.
func (g Guard) Hook(ctx context.Context, call ToolCall) Ruling {
	if g.Only != nil && !slices.Contains(g.Only, call.Name) {
		return Ruling{}
	}
	state := map[string]any{"tool": call.Name, "arguments": call.Arguments}
	verdict, err := g.Judge.Decide(ctx, g.Classifier, Subject{State: state})
	var own *Error
	switch {
	case g.FailOpen && errors.As(err, &own) && own.Kind == Backend:
		return Ruling{}
	case err != nil:
		return Deny("the judge could not rule: " + err.Error())
	case slices.Equal(verdict.Kept, []string{"allow"}):
		return Ruling{}
	case slices.Equal(verdict.Kept, []string{"ask"}):
		data := map[string]any{"call": state, "evidence": verdict.Evidence, "model": verdict.Model}
		return Ask(Request{rand.Text(), "approval", "Approve this call to " + call.Name + "?", data})
	}
	return Deny(fmt.Sprint("the judge rated this call ", verdict.Evidence))
}
