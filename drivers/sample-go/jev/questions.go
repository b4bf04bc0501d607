package jev

// Content is text or nil. As a state, it may also be []any or map[string]any.
type Content = any

// Question is a Noul, a Choice or a Score.
type Question interface {
	wire() map[string]any
	decode(wireAnswer) (Answer, error)
}

// Questions are asked together, each under the key that its answer will have.
type Questions map[string]Question

// Noul asks how true a statement is. Criteria, unless nil, describe "true" and "false".
type Noul struct {
	Instructions Content
	Criteria     map[string]Content
}

// Choice asks which option fits. Options map names to descriptions.
type Choice struct {
	Instructions Content
	Options      map[string]Content
}

// Score asks for a place on a rubric, whose levels are numbered from 0.
type Score struct {
	Instructions Content
	Levels       []Content
}

func (q Noul) wire() map[string]any {
	wire := map[string]any{"type": "noul", "instructions": q.Instructions}
	if q.Criteria != nil { // Not omitempty: absent and empty differ on the wire.
		wire["criteria"] = q.Criteria
	}
	return wire
}

func (q Choice) wire() map[string]any {
	return map[string]any{"type": "choice", "instructions": q.Instructions, "criteria": q.Options}
}

func (q Score) wire() map[string]any {
	return map[string]any{"type": "score", "instructions": q.Instructions, "criteria": q.Levels}
}

func (questions Questions) wire() map[string]any {
	wire := make(map[string]any, len(questions))
	for key, question := range questions {
		wire[key] = question.wire()
	}
	return wire
}

func (questions Questions) check() error {
	if len(questions) == 0 {
		return fail(Misuse, "there are no questions")
	}
	for key, question := range questions {
		if choice, ok := question.(Choice); ok && len(choice.Options) == 0 {
			return fail(Misuse, "question %q has no options", key)
		}
	}
	return nil
}
