package jev

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// Guard puts a judge that rules by Bands before tools.
type Guard struct {
	Judge      Judge
	Classifier Classifier
	Only       []string // If not nil, other tools go unjudged.
	FailOpen   bool     // Pass the call on in an Outage.

	held sync.Map // For hysteresis: the band of each call that was last not allowed, by its digest.
}

// Hook judges the state {"tool", "arguments"}.
func (g *Guard) Hook(ctx context.Context, call ToolCall) (Ruling, error) {
	if g.Only != nil && !slices.Contains(g.Only, call.Name) {
		return Ruling{}, nil
	}
	state := map[string]any{"tool": call.Name, "arguments": call.Arguments}
	verdict, err := g.decide(ctx, state)
	var own *Error
	switch {
	case g.FailOpen && errors.As(err, &own) && own.Kind == Outage:
		return Ruling{}, nil
	case err != nil:
		return Deny("the judge could not rule: " + err.Error()), nil
	case verdict.is("allow"):
		return Ruling{}, nil
	case verdict.is("ask"):
		data := map[string]any{"call": state, "evidence": verdict.Evidence, "model": verdict.Model}
		return Ask(Request{rand.Text(), "approval", "Approve this call to " + call.Name + "?", data}), nil
	}
	return Deny(fmt.Sprint("the judge rated this call ", verdict.Evidence)), nil
}

func (g *Guard) decide(ctx context.Context, state Content) (Verdict, error) {
	text, err := Canonical(state)
	if err != nil {
		return Verdict{}, err
	}
	digest := sha256.Sum256(text)
	held, _ := g.held.Load(digest)
	previous, _ := held.([]string)
	verdict, err := g.Judge.Decide(ctx, g.Classifier, Subject{State: state, Previous: previous})
	if err != nil {
		return Verdict{}, err
	}
	if verdict.is("allow") {
		g.held.Delete(digest)
	} else {
		g.held.Store(digest, verdict.Kept)
	}
	return verdict, nil
}

func (v Verdict) is(band string) bool { return slices.Equal(v.Kept, []string{band}) }
