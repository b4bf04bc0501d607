package jev

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
)

// Verdict is what a rule kept, most probable first, and the numbers behind it.
type Verdict struct {
	Kept       []string           `json:"kept"`
	Evidence   map[string]float64 `json:"evidence"`
	Model      string             `json:"model"`
	Calibrated bool               `json:"calibrated"`
}

// Rule makes a Verdict. previous is what was last kept for the same subject, for hysteresis.
type Rule func(decision Decision, previous []string) (Verdict, error)

// One keeps the chosen option, or the most probable of several nouls.
func One() Rule {
	return func(decision Decision, _ []string) (Verdict, error) {
		verdict, err := TopK(1)(decision, nil)
		for _, answer := range decision.Answers {
			if choice, ok := answer.(ChoiceAnswer); ok {
				verdict.Kept = []string{choice.Choice}
			}
		}
		return verdict, err
	}
}

// TopK keeps the k most probable.
func TopK(k int) Rule {
	return ranking(func(place int, _ float64) bool { return place < k })
}

// AtLeast keeps all whose probability is the threshold or more.
func AtLeast(threshold float64) Rule {
	return ranking(func(_ int, share float64) bool { return share >= threshold })
}

func ranking(keeps func(place int, share float64) bool) Rule {
	return func(decision Decision, _ []string) (Verdict, error) {
		shares := map[string]float64{}
		for key, answer := range decision.Answers {
			if noul, ok := answer.(NoulAnswer); ok {
				shares[key] = noul.Noul
			} else if choice, ok := answer.(ChoiceAnswer); ok && len(decision.Answers) == 1 {
				shares = choice.Probabilities
			} else {
				return Verdict{}, fail(Misuse, "this rule ranks one choice, or any number of nouls")
			}
		}
		ranked := slices.SortedFunc(maps.Keys(shares), func(a, b string) int {
			return cmp.Or(cmp.Compare(shares[b], shares[a]), cmp.Compare(a, b))
		})
		kept := []string{}
		for place, name := range ranked {
			if keeps(place, shares[name]) {
				kept = append(kept, name)
			}
		}
		return Verdict{kept, shares, decision.Model, decision.Calibrated}, nil
	}
}

// Identical calls spread over about 0.05, so a nearer boundary flips from run to run.
const clearance = 0.1

// Bands keeps "allow" below AskAt, "deny" from DenyAt and "ask" between. The strictest wins.
type Bands struct {
	AskAt, DenyAt     float64
	Expected          []float64 // Typical values, of which the boundaries should stay clear.
	Hysteresis        float64   // How far below a boundary a value must fall to leave its band.
	AllowUncalibrated bool
}

// Rule checks the boundaries, and warns of each that is too near an expected value.
func (b Bands) Rule(warn func(string)) (Rule, error) {
	if !(b.AskAt <= b.DenyAt && b.Hysteresis >= 0) {
		return nil, fail(Misuse, "bands need AskAt <= DenyAt, and a hysteresis of 0 or more")
	}
	for _, value := range b.Expected {
		for _, boundary := range []float64{b.AskAt, b.DenyAt} {
			if b.Hysteresis == 0 && math.Abs(value-boundary) < clearance-1e-9 {
				warn(fmt.Sprintf("the boundary %v is too near the expected %v", boundary, value))
			}
		}
	}
	return b.rule, nil
}

func (b Bands) rule(decision Decision, previous []string) (Verdict, error) {
	if !decision.Calibrated && !b.AllowUncalibrated {
		return Verdict{}, fail(Uncalibrated, "bands refuse an uncalibrated Decision")
	}
	values, worst := map[string]float64{}, 0.0
	for key, answer := range decision.Answers {
		switch answer := answer.(type) {
		case NoulAnswer:
			values[key] = answer.Noul
		case ScoreAnswer:
			values[key] = answer.Score
		default:
			return Verdict{}, fail(Misuse, "bands rule on nouls and scores; %q is a choice", key)
		}
		worst = max(worst, values[key])
	}
	denied, asked := slices.Contains(previous, "deny"), slices.Contains(previous, "ask")
	band := "allow"
	if worst >= b.DenyAt || denied && worst >= b.DenyAt-b.Hysteresis {
		band = "deny"
	} else if worst >= b.AskAt || (denied || asked) && worst >= b.AskAt-b.Hysteresis {
		band = "ask"
	}
	return Verdict{[]string{band}, values, decision.Model, decision.Calibrated}, nil
}
