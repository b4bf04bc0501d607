package jev

import "context"

// Classifier answers questions about a state.
type Classifier interface {
	Evaluate(ctx context.Context, state Content, questions Questions) (Decision, error)
}

// SystemOne asks a live service.
type SystemOne struct {
	Endpoint
	Encode func(any) ([]byte, error) // Canonical, if nil.
}

func (c SystemOne) Evaluate(ctx context.Context, state Content, questions Questions) (Decision, error) {
	if err := questions.check(); err != nil {
		return Decision{}, err
	}
	if c.Encode == nil {
		c.Encode = Canonical
	}
	body, err := c.Encode(map[string]any{"model": c.Model, "questions": questions.wire(), "state": state})
	if err != nil {
		return Decision{}, err
	}
	reply, err := c.post(ctx, "/systemone", body)
	if err != nil {
		return Decision{}, err
	}
	return decodeDecision(reply, questions)
}

// Static replays recorded replies. It has no endpoint, so a miss cannot become a live call.
type Static map[string][]byte

// Record adds the System One reply to a request.
func (c Static) Record(state Content, questions Questions, reply []byte) error {
	key, err := recordKey(state, questions)
	if err == nil {
		c[key] = reply
	}
	return err
}

func (c Static) Evaluate(_ context.Context, state Content, questions Questions) (Decision, error) {
	key, err := recordKey(state, questions)
	if err != nil {
		return Decision{}, err
	}
	reply, ok := c[key]
	if !ok {
		return Decision{}, fail(Refused, "no record has this state and these questions")
	}
	return decodeDecision(reply, questions)
}

func recordKey(state Content, questions Questions) (string, error) {
	key, err := Canonical([]any{state, questions.wire()})
	return string(key), err
}
