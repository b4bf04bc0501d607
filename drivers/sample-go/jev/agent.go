package jev

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
)

const maxTurns = 20

// Tool is something that the model may call.
type Tool struct {
	Item
	Run func(ctx context.Context, arguments map[string]any) (string, error)
}

// Runtime is what agents share. Its hooks are heard before an agent's own, and never replaced.
type Runtime struct {
	Chat  Endpoint
	Hooks []Hook
}

// Agent is a chat model with tools.
type Agent struct {
	Runtime Runtime
	Tools   []Tool
	Hooks   []Hook
	WaitFor func(context.Context, Request) (Approval, error) // If nil, a Request halts the run.
}

// Run is plain data, so a pending one can be saved. Keep it where only the host can write.
type Run struct {
	Status   string // "done", "pending" or "incomplete"
	Text     string
	Messages []Message
	Calls    []FunctionCall // Not settled yet. The first is in hand.
	Heard    bool           // The hooks have ruled on the call in hand.
	Requests []Request      // What that call still waits for. The first is pending.
	Turns    int
}

// Save gives the run as text, which LoadRun can read in any process.
func (run Run) Save() (string, error) {
	text, err := json.Marshal(run)
	return string(text), err
}

// LoadRun reads what Save wrote.
func LoadRun(text string) (Run, error) {
	var run Run
	if !parse(text, &run) || len(run.Requests) > 0 && len(run.Calls) == 0 {
		return Run{}, fail(Misuse, "this text is not a saved run")
	}
	return run, nil
}

// Run works on a prompt until the model is done or a hook halts it.
func (a Agent) Run(ctx context.Context, prompt string) (Run, error) {
	return a.loop(ctx, Run{Messages: []Message{{Role: "user", Content: prompt}}})
}

// Resume goes on from a pending run, with the very call that its Request was raised for.
func (a Agent) Resume(ctx context.Context, run Run, approval Approval) (Run, error) {
	run.Messages = slices.Clone(run.Messages)
	if err := run.answer(approval); err != nil {
		return Run{}, err
	}
	return a.loop(ctx, run)
}

func (a Agent) loop(ctx context.Context, run Run) (Run, error) {
	for run.Status = ""; run.Status == ""; {
		if err := a.step(ctx, &run); err != nil {
			return Run{}, err
		}
	}
	return run, nil
}

func (a Agent) step(ctx context.Context, run *Run) error {
	switch {
	case len(run.Requests) > 0 && a.WaitFor == nil:
		run.Status = "pending"
	case len(run.Requests) > 0:
		approval, err := a.WaitFor(ctx, run.Requests[0])
		if err != nil {
			return err
		}
		return run.answer(approval)
	case len(run.Calls) > 0:
		return a.advance(ctx, run)
	case run.Turns == maxTurns:
		run.Status = "incomplete"
	default:
		message, err := complete(ctx, a.Runtime.Chat, run.Messages, a.Tools)
		if err != nil {
			return err
		}
		run.Turns++
		run.Messages, run.Calls = append(run.Messages, message), message.ToolCalls
		if len(run.Calls) == 0 {
			run.Status, run.Text = "done", message.Content
		}
	}
	return nil
}

// advance puts the call in hand to the hooks or, once they have been heard, runs it.
func (a Agent) advance(ctx context.Context, run *Run) error {
	wanted := run.Calls[0]
	call := ToolCall{ID: wanted.ID, Name: wanted.Function.Name}
	at := slices.IndexFunc(a.Tools, func(tool Tool) bool { return tool.Name == call.Name })
	switch {
	case at < 0 || !parse(wanted.Function.Arguments, &call.Arguments) || call.Arguments == nil:
		run.settle("error: no such tool, or the arguments are not an object")
	case !run.Heard:
		ruling, err := Chain(slices.Concat(a.Runtime.Hooks, a.Hooks)...)(ctx, call)
		if err != nil {
			return err
		}
		if ruling.Denied {
			run.settle("error: denied: " + ruling.Reason)
		} else {
			run.Heard, run.Requests = true, ruling.Requests
		}
	default:
		result, err := a.Tools[at].Run(ctx, call.Arguments)
		if err != nil {
			result = "error: " + err.Error() // The model may recover.
		}
		run.settle(result)
	}
	return nil
}

func (run *Run) answer(approval Approval) error {
	if len(run.Requests) == 0 || approval.ID != run.Requests[0].ID {
		return fail(Misuse, "this is no answer to the pending Request")
	}
	run.Requests = run.Requests[1:]
	if !approval.OK {
		run.settle("error: a human declined this call")
	}
	return nil
}

func (run *Run) settle(result string) {
	run.Messages = append(run.Messages, Message{Role: "tool", ToolCallID: run.Calls[0].ID, Content: result})
	run.Calls, run.Heard, run.Requests = run.Calls[1:], false, nil
}

// parse reads one JSON value. It keeps numbers as written, since a float64 would round large ones.
func parse(text string, into any) bool {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return json.Valid([]byte(text)) && decoder.Decode(into) == nil
}
