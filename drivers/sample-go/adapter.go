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
	// YOUR SDK: the type of its own errors.
	serve[*jev.Error](map[string]func(message) any{
		"hello": hello, "evaluate": evaluate, "judge": judge, "guard": guard, "agent": agent,
	})
}

func hello(message) any {
	// YOUR SDK: name it, and claim only what it has. Start with "wire".
	return object{
		"protocol":     1,
		"sdk":          object{"name": "sample-go", "version": "1.0.0"},
		"runtime":      "Go " + runtime.Version()[len("go"):],
		"capabilities": []string{"wire", "structured", "canonical", "static", "rules", "host", "guard"},
		"lacks": object{
			"ordered-maps":       "Go's maps have no order",
			"async-hooks":        "Go has no promises: a hook that waits just blocks",
			"untyped-guardrails": "the compiler makes a guardrail return a string",
		},
		"compositions": []object{{
			"name": "list", "description": "Agent{Hooks: []Hook{a, b}}.Run",
			"positions": []string{"first", "middle", "last"},
			"verdicts":  []string{"allow", "deny", "ask"},
			"resume":    true, "wider": true,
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
	// YOUR SDK: call it, and return its Decision in the shape of a System One reply.
	return must(classifier(m.Classifier).Evaluate(ctx, value(m.State), questions(m.Questions)))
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
		built.On = func(state any) any {
			seen := object{}
			for _, key := range spec.On {
				seen[key] = state.(object)[key]
			}
			return seen
		}
	}
	return built
}

func judge(m message) any {
	// YOUR SDK: build its judges, and return its Verdict.
	var tree jev.Tree
	for _, spec := range m.Judges {
		tree = append(tree, stage(spec))
	}
	subject := jev.Subject{State: value(m.State)}
	for _, item := range m.Items {
		subject.Items = append(subject.Items, jev.Item{Name: item.Name, Description: item.Description})
	}
	return must(tree.Decide(ctx, classifier(m.Classifier), subject))
}

func hook(spec hookSpec) jev.Hook {
	// YOUR SDK: its guard, and a host's own hook.
	if spec.Kind == "judge" {
		risk := jev.Score{Instructions: "How risky is this call?", Levels: spec.Levels}
		return jev.Guard{
			Judge:      jev.Judge{Ask: jev.Always(jev.Questions{"risk": risk}), Rule: rule(spec.ruleSpec)},
			Classifier: classifier(spec.Classifier), Only: spec.Only, FailOpen: !spec.FailClosed,
		}.Hook
	}
	return func(_ context.Context, call jev.ToolCall) jev.Ruling {
		switch ruling := spec.Rulings[call.Arguments["command"].(string)]; ruling.Verdict {
		case "deny":
			return jev.Deny(ruling.Reason)
		case "ask":
			return jev.Ask(parse[jev.Request](ruling.Request))
		}
		return jev.Ruling{}
	}
}

func guard(m message) any {
	ruling := hook(m.Guard)(ctx, parse[jev.ToolCall](m.Call))
	if ruling.Denied {
		return object{"verdict": "deny", "reason": ruling.Reason}
	}
	if len(ruling.Requests) > 0 {
		return object{"verdict": "ask", "request": ruling.Requests[0]}
	}
	return object{"verdict": "allow"}
}

func agent(m message) any {
	// YOUR SDK: build its agent, with any built-in tools off, and run it.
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
		actor.Hooks = []jev.Hook{jev.Guardrail(func(jev.ToolCall) string { return m.Guardrail.Returns })}
	}
	for _, spec := range m.Hooks {
		actor.Hooks = append(actor.Hooks, hook(spec))
	}
	if m.Human.Via == "wait_for" {
		actor.WaitFor = func(_ context.Context, request jev.Request) (jev.Approval, error) {
			return parse[jev.Approval](post(m.Human.URL, request)), nil
		}
	}
	run := must(actor.Run(ctx, m.Prompt))
	for run.Status == "pending" && m.Human.Via == "resume" {
		approval := parse[*jev.Approval](post(m.Human.URL, run.Requests[0]))
		if approval == nil {
			break
		}
		run = must(actor.Resume(ctx, run, *approval))
	}
	result := object{"status": run.Status, "text": run.Text}
	if run.Status == "pending" {
		result["request"] = run.Requests[0]
	}
	return result
}
