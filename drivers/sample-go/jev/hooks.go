package jev

import "context"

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

// Hook is heard before a tool runs. An error ends the run.
type Hook func(context.Context, ToolCall) (Ruling, error)

// Chain hears every hook before a human is asked, so an approval can never skip a denial.
func Chain(hooks ...Hook) Hook {
	return func(ctx context.Context, call ToolCall) (Ruling, error) {
		var requests []Request
		for _, hook := range hooks {
			ruling, err := hook(ctx, call)
			if err != nil || ruling.Denied {
				return ruling, err
			}
			requests = append(requests, ruling.Requests...)
		}
		return Ruling{Requests: requests}, nil
	}
}

// Guardrail makes a hook of a check that returns "allow", or the reason to deny.
func Guardrail(check func(ToolCall) (string, error)) Hook {
	return func(_ context.Context, call ToolCall) (Ruling, error) {
		verdict, err := check(call)
		if err != nil || verdict == "allow" {
			return Ruling{}, err
		}
		return Deny(verdict), nil
	}
}
