package jev

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
)

// Decision is a reply that fits its questions. Nothing in it is repaired or defaulted.
type Decision struct {
	Model      string            `json:"model"`
	Answers    map[string]Answer `json:"answers"`
	Usage      Usage             `json:"usage"`
	Calibrated bool              `json:"calibrated"`
}

type Usage struct {
	InputTokens  uint64 `json:"input_tokens"`
	OutputTokens uint64 `json:"output_tokens"`
}

// Answer is a NoulAnswer, a ChoiceAnswer or a ScoreAnswer.
type Answer interface{ isAnswer() }

type NoulAnswer struct {
	Noul float64 `json:"noul"`
}

type ChoiceAnswer struct {
	Choice string `json:"choice"`
	Distribution
}

type ScoreAnswer struct {
	Score  float64            `json:"score"`
	Legend map[string]Content `json:"legend,omitempty"`
	Distribution
}

type Distribution struct {
	Probabilities map[string]float64 `json:"probabilities"`
	Confidence    float64            `json:"confidence"`
}

func (NoulAnswer) isAnswer()   {}
func (ChoiceAnswer) isAnswer() {}
func (ScoreAnswer) isAnswer()  {}

// Pointers, or a missing risk would read as 0, the safest there is.
type wireAnswer struct {
	Type                    string
	Choice                  *string
	Noul, Score, Confidence *float64
	Probabilities           map[string]*float64
	Legend                  map[string]Content
}

func decodeDecision(body []byte, questions Questions) (Decision, error) {
	var reply struct {
		Model   *string
		Answers map[string]wireAnswer
		Usage   struct {
			Input  *uint64 `json:"input_tokens"`
			Output *uint64 `json:"output_tokens"`
		}
		Calibrated *bool
	}
	err := json.Unmarshal(body, &reply)
	if err != nil || reply.Model == nil || reply.Usage.Input == nil || reply.Usage.Output == nil {
		return Decision{}, fail(Outage, "the body is not a System One reply")
	}
	answers := make(map[string]Answer, len(questions))
	for key, question := range questions {
		wire := reply.Answers[key]
		answer, err := question.decode(wire)
		if wire.Type != "" && wire.Type != question.wire()["type"] {
			err = errors.New("it has another type than its question")
		}
		if err != nil {
			return Decision{}, fail(Outage, "answer %q: %v", key, err)
		}
		answers[key] = answer
	}
	if len(reply.Answers) != len(answers) {
		return Decision{}, fail(Outage, "an answer is to no question asked")
	}
	calibrated := reply.Calibrated == nil || *reply.Calibrated
	usage := Usage{*reply.Usage.Input, *reply.Usage.Output}
	return Decision{*reply.Model, answers, usage, calibrated}, nil
}

func (Noul) decode(wire wireAnswer) (Answer, error) {
	if !within(wire.Noul, 1) {
		return nil, errors.New("the noul is not from 0 to 1")
	}
	return NoulAnswer{*wire.Noul}, nil
}

func (q Choice) decode(wire wireAnswer) (Answer, error) {
	found, err := wire.distribution(slices.Collect(maps.Keys(q.Options)))
	if err != nil {
		return nil, err
	}
	if wire.Choice == nil || wire.Probabilities[*wire.Choice] == nil {
		return nil, errors.New("the choice was never offered")
	}
	if !couldLead(found.Probabilities[*wire.Choice], slices.Collect(maps.Values(found.Probabilities))) {
		return nil, errors.New("the choice is not the most probable option")
	}
	return ChoiceAnswer{*wire.Choice, found}, nil
}

func (q Score) decode(wire wireAnswer) (Answer, error) {
	names := make([]string, len(q.Levels))
	for level := range names {
		names[level] = strconv.Itoa(level)
	}
	found, err := wire.distribution(names)
	if err != nil {
		return nil, err
	}
	shares := make([]float64, len(names))
	for level, name := range names {
		shares[level] = found.Probabilities[name]
	}
	if !within(wire.Score, float64(len(names)-1)) || !couldAverage(*wire.Score, shares) {
		return nil, errors.New("the score does not follow from its probabilities")
	}
	if len(wire.Legend) > 0 && !slices.Equal(slices.Sorted(maps.Keys(wire.Legend)), slices.Sorted(slices.Values(names))) {
		return nil, errors.New("the legend is not of the levels that were offered")
	}
	return ScoreAnswer{*wire.Score, wire.Legend, found}, nil
}

func (wire wireAnswer) distribution(names []string) (Distribution, error) {
	shares := make(map[string]float64, len(names))
	for _, name := range names {
		if !within(wire.Probabilities[name], 1) {
			return Distribution{}, errors.New("a probability is missing, or not from 0 to 1")
		}
		shares[name] = *wire.Probabilities[name]
	}
	if len(wire.Probabilities) != len(names) || !couldSumToOne(slices.Collect(maps.Values(shares))) {
		return Distribution{}, errors.New("the probabilities do not share 1 among what was offered")
	}
	if !within(wire.Confidence, 1) {
		return Distribution{}, errors.New("the confidence is not from 0 to 1")
	}
	return Distribution{shares, *wire.Confidence}, nil
}

func within(number *float64, highest float64) bool {
	return number != nil && 0 <= *number && *number <= highest
}
