package jev

import (
	"context"
	"slices"
)

// Item is something to choose: a tool, a skill or an agent.
type Item struct{ Name, Description string }

// Subject is what a judge rules on.
type Subject struct {
	State    Content
	Items    []Item
	Previous []string // What was last kept for this subject, if anything.
}

// Judge is what to look at, what to ask, and how to rule.
type Judge struct {
	On   func(state Content) Content // If nil, the backend sees all of the state.
	Ask  Asker
	Rule Rule
}

// Asker gives the questions for the items on offer.
type Asker func([]Item) (Questions, error)

// Always asks the same questions, whatever the items.
func Always(questions Questions) Asker {
	return func([]Item) (Questions, error) { return questions, nil }
}

// ChoiceOver asks one choice among the items.
func ChoiceOver(key, instructions string) Asker {
	return func(items []Item) (Questions, error) {
		options := map[string]Content{}
		for _, item := range items {
			if _, taken := options[item.Name]; taken {
				return nil, fail(Misuse, "two items are named %q", item.Name)
			}
			options[item.Name] = item.Description
		}
		return Questions{key: Choice{instructions, options}}, nil
	}
}

// Decide looks, asks and rules.
func (j Judge) Decide(ctx context.Context, classifier Classifier, subject Subject) (Verdict, error) {
	questions, err := j.Ask(subject.Items)
	if err != nil {
		return Verdict{}, err
	}
	if j.On != nil {
		subject.State = j.On(subject.State)
	}
	decision, err := classifier.Evaluate(ctx, subject.State, questions)
	if err != nil {
		return Verdict{}, err
	}
	return j.Rule(decision, subject.Previous)
}

// Tree is judges in sequence. Each is offered only the items that the last one kept.
type Tree []Judge

// Decide gives the last Verdict, which is calibrated only if every one was.
func (t Tree) Decide(ctx context.Context, classifier Classifier, subject Subject) (Verdict, error) {
	last := Verdict{Calibrated: true}
	for _, judge := range t {
		verdict, err := judge.Decide(ctx, classifier, subject)
		if err != nil {
			return Verdict{}, err
		}
		verdict.Calibrated = verdict.Calibrated && last.Calibrated
		last = verdict
		subject.Items = slices.DeleteFunc(slices.Clone(subject.Items), func(item Item) bool {
			return !slices.Contains(verdict.Kept, item.Name)
		})
		if len(subject.Items) == 0 {
			break
		}
	}
	return last, nil
}
