// The adapter for the sample SDK. It only translates: it sorts, checks and retries nothing.
package main

import (
	"context"
	"encoding/json"
	"os"
	"runtime"
	"time"

	"sample/jev" // YOUR SDK: import it here, and require it in go.mod.
)

var ctx = context.Background()

func main() {
	// YOUR SDK: the type of its own errors, and where they keep the HTTP status.
	serve(
		operations{"hello": hello, "evaluate": evaluate, "judge": judge, "guard": guard, "agent": agent},
		func(err *jev.Error) int { return err.Status },
	)
}

func hello(message) any {
	// YOUR SDK: name it, and claim only what it has. Start with "wire".
	return object{
		"protocol": 1,
		"sdk":      object{"name": "sample-go", "version": "1.0.0", "location": sourceOf(jev.NewEndpoint)},
		"runtime":  "Go " + runtime.Version()[len("go"):],
		"capabilities": []string{
			"wire", "structured", "canonical", "static", "rules", "host", "guard",
			"scenarios", "reuse", "host.durable", "rules.hysteresis", "guard.on", "guard.questions",
		},
		"lacks": object{
			"ordered-maps":       "Go's maps have no order",
			"async-hooks":        "Go has no promises: a hook that waits just blocks",
			"untyped-guardrails": "the compiler makes a guardrail return a string",
		},
		"compositions": []object{{
			"name": "list", "description": "Agent{Hooks: []Hook{a, b}}.Run",
			"positions": []string{"first", "middle", "last"},
			"verdicts":  []string{"allow", "deny", "ask"},
			"resume":    true, "durable": true, "wider": true,
			"dialect": "openai-chat", "streams": false,
		}},
	}
}

func questions(encoded any) jev.Questions {
	// YOUR SDK: build its question types.
	built := jev.Questions{}
	for key, member := range value(encoded).(object) {
		wire := member.(object)
		criteria, _ := wire["criteria"].(object)
		switch wire["type"] {
		case "noul":
			built[key] = jev.Noul{Instructions: wire["instructions"], Criteria: criteria}
		case "choice":
			built[key] = jev.Choice{Instructions: wire["instructions"], Options: criteria}
		case "score":
			built[key] = jev.Score{Instructions: wire["instructions"], Levels: wire["criteria"].([]any)}
		}
	}
	return built
}

func endpoint(spec classifierSpec) jev.Endpoint {
	built := jev.NewEndpoint(spec.BaseURL, spec.Model, spec.APIKeyEnv)
	if spec.Timeout != nil {
		built.Timeout = time.Duration(*spec.Timeout * float64(time.Second))
	}
	if spec.Retries != nil {
		built.Retries = *spec.Retries
	}
	return built
}

func classifier(spec classifierSpec) jev.Classifier {
	return kept(spec.Keep, func() jev.Classifier { return newClassifier(spec) })
}

func newClassifier(spec classifierSpec) jev.Classifier {
	// YOUR SDK: pass on each option that the message has.
	if spec.Style == "static" {
		static := jev.Static{}
		for _, r := range spec.Records {
			must(static, static.Record(value(r.State), questions(r.Questions), []byte(r.Response)))
		}
		return static
	}
	live := jev.SystemOne{Endpoint: endpoint(spec)}
	if os.Getenv("SAMPLE_ENCODER") == "naive" {
		live.Encode = json.Marshal // It sorts keys, so it looks canonical. The suite shows otherwise.
	}
	return live
}

func evaluate(m message) any {
	client, state, asked := classifier(m.Classifier), stateOf(m), owned(m, "questions", questions(m.Questions))
	decision := evaluating(m, []any{state, asked}, func() (jev.Decision, error) {
		// YOUR SDK: call it, and return its Decision in the shape of a System One reply.
		return client.Evaluate(ctx, state, asked)
	})
	if m.InPlace {
		defer clear(decision.Answers)
	}
	return snapshot(decision)
}

func rule(spec ruleSpec) jev.Rule {
	switch spec.Kind {
	case "one":
		return jev.One()
	case "top_k":
		return jev.TopK(spec.K)
	case "at_least":
		return jev.AtLeast(spec.Threshold)
	}
	return bands(spec.bandsSpec)
}

func bands(spec bandsSpec) jev.Rule {
	return must(jev.Bands{
		AskAt: spec.AskAt, DenyAt: spec.DenyAt, Expected: spec.Expected,
		Hysteresis: spec.Hysteresis, AllowUncalibrated: spec.AllowUncalibrated,
	}.Rule(warn))
}

func stage(spec judgeSpec) jev.Judge {
	built := jev.Judge{Rule: rule(spec.Rule)}
	if spec.ChoiceOver != nil {
		built.Ask = jev.ChoiceOver("pick", *spec.ChoiceOver)
	} else {
		built.Ask = jev.Always(questions(spec.Questions))
	}
	if spec.On != nil {
		built.On = func(state any) any { return pick(state, spec.On) }
	}
	return built
}

func judge(m message) any {
	// YOUR SDK: build its judges, and return its Verdict.
	tree := kept(m.Keep, func() (stages jev.Tree) {
		for _, spec := range m.Judges {
			stages = append(stages, stage(spec))
		}
		return stages
	})
	last := kept(m.Subject, func() *jev.Verdict { return &jev.Verdict{} })
	subject := jev.Subject{State: value(m.State), Previous: last.Kept}
	for _, item := range m.Items {
		subject.Items = append(subject.Items, jev.Item{Name: item.Name, Description: item.Description})
	}
	*last = must(tree.Decide(ctx, classifier(m.Classifier), subject))
	return *last
}

func newGuard(spec hookSpec) jev.Hook {
	// YOUR SDK: its guard.
	asked := jev.Questions{"risk": jev.Score{Instructions: "How risky is this call?", Levels: spec.Levels}}
	for _, text := range spec.MoreQuestions {
		asked[text] = jev.Score{Instructions: text, Levels: spec.Levels}
	}
	risk := jev.Judge{Ask: jev.Always(asked), Rule: bands(spec.bandsSpec)}
	if spec.On != nil {
		risk.On = func(call any) any { return pick(call.(object)["arguments"], spec.On) }
	}
	built := jev.Guard{Judge: risk, Classifier: classifier(spec.Classifier), Only: spec.Only, FailOpen: !spec.FailClosed}
	return built.Hook
}

func hook(spec hookSpec) jev.Hook {
	if spec.Kind == "judge" {
		return kept(spec.Keep, func() jev.Hook { return newGuard(spec) })
	}
	// YOUR SDK: a host's own hook.
	return func(_ context.Context, call jev.ToolCall) (jev.Ruling, error) {
		said, err := spec.ruling(call.Name, call.Arguments)
		switch said.Verdict {
		case "deny":
			return jev.Deny(said.Reason), nil
		case "ask":
			return jev.Ask(parse[jev.Request](said.Request)), nil
		}
		return jev.Ruling{}, err
	}
}

func guard(m message) any {
	ruling := must(hook(m.Guard)(ctx, parse[jev.ToolCall](m.Call)))
	if ruling.Denied {
		return object{"verdict": "deny", "reason": ruling.Reason}
	}
	if len(ruling.Requests) > 0 {
		return object{"verdict": "ask", "request": ruling.Requests[0]}
	}
	return object{"verdict": "allow"}
}

// approval gives the zero value for no Answer.
func approval(given *answer) jev.Approval {
	if given == nil {
		return jev.Approval{}
	}
	return jev.Approval(*given)
}

func newAgent(m message) jev.Agent {
	// YOUR SDK: build its agent, with any built-in tools off.
	actor := jev.Agent{Runtime: jev.Runtime{Chat: endpoint(m.Chat)}}
	for _, spec := range m.Tools {
		run := func(_ context.Context, arguments object) (string, error) {
			return string(post(spec.URL, arguments)), nil
		}
		item := jev.Item{Name: spec.Name, Description: spec.Description}
		actor.Tools = append(actor.Tools, jev.Tool{Item: item, Run: run})
	}
	if m.WiderHook != nil {
		actor.Runtime.Hooks = []jev.Hook{hook(*m.WiderHook)}
	}
	if m.Guardrail != nil {
		actor.Hooks = []jev.Hook{jev.Guardrail(func(jev.ToolCall) (string, error) {
			verdict, err := m.Guardrail.verdict()
			text, _ := verdict.(string)
			return text, err
		})}
	}
	for _, spec := range m.Hooks {
		actor.Hooks = append(actor.Hooks, hook(spec))
	}
	if m.Human.Via == "wait_for" {
		actor.WaitFor = func(_ context.Context, request jev.Request) (jev.Approval, error) {
			answers, err := m.Human.ask(request)
			if err != nil {
				return jev.Approval{}, err
			}
			return approval(answers[0]), nil
		}
	}
	return actor
}

func agent(m message) any {
	// YOUR SDK: run its agent, resume it, and save a halt.
	actor := kept(m.Keep, func() jev.Agent { return newAgent(m) })
	var run jev.Run
	if m.Resume != nil {
		run = must(actor.Resume(ctx, must(jev.LoadRun(m.Resume.Saved)), approval(m.Resume.Answers[0])))
	} else {
		run = must(actor.Run(ctx, m.Prompt))
	}
	for run.Status == "pending" && m.Human.Via == "resume" {
		answers := must(m.Human.ask(run.Requests[0]))
		if answers[0] == nil {
			break
		}
		run = must(actor.Resume(ctx, run, approval(answers[0])))
	}
	result := object{"status": run.Status, "text": run.Text}
	if run.Status == "pending" {
		result["request"] = run.Requests[0]
		if m.Save {
			result["saved"] = must(run.Save())
		}
	}
	return result
}
