// The adapter for the sample SDK. It only translates: it sorts, checks and retries nothing.
using System.Text.Json.Nodes;
using Jev; // YOUR SDK: its namespace.
using static Pipe;

// YOUR SDK: the base class of its own errors.
Serve<JevException>(new()
{
    ["hello"] = _ => Task.FromResult(Hello()),
    ["evaluate"] = Evaluate,
    ["judge"] = Decide,
    ["guard"] = CallGuard,
    ["agent"] = RunAgent,
});

// YOUR SDK: name it, and claim only what it has. Start with "wire".
static object Hello() => new
{
    protocol = 1,
    sdk = new { name = "sample-csharp", version = "1.0.0" },
    runtime = $".NET {Environment.Version}",
    capabilities = new[] { "wire", "structured", "canonical", "static", "rules", "host", "guard" },
    lacks = new Map { ["untyped-guardrails"] = "the compiler makes a guardrail return a string" },
    compositions = new[]
    {
        new
        {
            name = "list",
            description = "new Agent(runtime) { BeforeTool = [a, b] }.RunAsync",
            positions = new[] { "first", "middle", "last" },
            verdicts = new[] { "allow", "deny", "ask" },
            resume = true,
            wider = true,
        },
    },
};

static Questions ToQuestions(JsonNode? encoded) =>
    ((Map)Value(encoded)!).ToDictionary(pair => pair.Key, pair => ToQuestion((Map)pair.Value!));

static Question ToQuestion(Map wire)
{
    // YOUR SDK: build its question types.
    var instructions = wire.GetValueOrDefault("instructions");
    var named = wire.GetValueOrDefault("criteria") as Map;
    return wire["type"] switch
    {
        "noul" => new Noul(instructions, named),
        "choice" => new Choice(instructions, named!),
        _ => new Score(instructions, (List<object?>)wire["criteria"]!),
    };
}

static Endpoint ToEndpoint(JsonNode spec)
{
    var endpoint = new Endpoint(spec.Text("base_url"), spec.Text("model"), spec.Text("api_key_env"));
    return endpoint with
    {
        Timeout = spec["timeout"] is { } seconds ? TimeSpan.FromSeconds((double)seconds) : endpoint.Timeout,
        Retries = (int?)spec["retries"] ?? endpoint.Retries,
    };
}

static IClassifier ToClassifier(JsonNode spec)
{
    // YOUR SDK: pass on each option that the message has.
    if (spec.Text("style") == "static")
    {
        var recorded = new Static();
        foreach (var record in spec.Each("records"))
            recorded.Record(Value(record["state"]), ToQuestions(record["questions"]), record.Text("response"));
        return recorded;
    }
    var naive = Environment.GetEnvironmentVariable("SAMPLE_ENCODER") == "naive";
    return new SystemOne(ToEndpoint(spec), naive ? Naive.Request : null);
}

static async Task<object> Evaluate(JsonNode message)
{
    // YOUR SDK: call it, and return its Decision in the shape of a System One reply.
    var classifier = ToClassifier(message["classifier"]!);
    var decision = await classifier.EvaluateAsync(Value(message["state"]), ToQuestions(message["questions"]));
    var answers = decision.Answers.ToDictionary(pair => pair.Key, object (pair) => pair.Value);
    return new { decision.Model, answers, decision.Usage, decision.Calibrated };
}

static Rule ToRule(JsonNode spec) => spec.Text("kind") switch
{
    "one" => Rules.One(),
    "top_k" => Rules.TopK((int)spec["k"]!),
    "at_least" => Rules.AtLeast((double)spec["threshold"]!),
    _ => Rules.Bands(
        (double)spec["ask_at"]!, (double)spec["deny_at"]!, spec.Get<double[]?>("expected"),
        (double?)spec["hysteresis"] ?? 0, (bool?)spec["allow_uncalibrated"] ?? false, Warn),
};

static Judge ToJudge(JsonNode spec) => new(
    spec.Text("choice_over") is { } over ? Judge.ChoiceOver("pick", over) : _ => ToQuestions(spec["questions"]),
    ToRule(spec["rule"]!),
    spec.Get<string[]?>("on") is { } keys ? state => keys.ToDictionary(key => key, key => ((Map)state!)[key]) : null);

// YOUR SDK: build its judges, and return its Verdict.
static async Task<object> Decide(JsonNode message) =>
    await new Tree([.. message.Each("judges").Select(ToJudge)])
        .DecideAsync(ToClassifier(message["classifier"]!), Value(message["state"]), message.Get<Item[]>("items"));

static Hook ToHook(JsonNode spec)
{
    // YOUR SDK: its guard, and a host's own hook.
    if (spec.Text("kind") == "judge")
    {
        var risk = new Score("How risky is this call?", spec.Get<string[]>("levels"));
        var judge = new Judge(_ => new Dictionary<string, Question> { ["risk"] = risk }, ToRule(spec));
        var failOpen = !(bool)spec["fail_closed"]!;
        return Hooks.Guard(judge, ToClassifier(spec["classifier"]!), spec.Get<string[]?>("only"), failOpen);
    }
    return call =>
    {
        var ruling = spec["rulings"]![(string)call.Arguments["command"]!];
        return Task.FromResult(ruling?.Text("verdict") switch
        {
            "deny" => Ruling.Deny(ruling.Text("reason")),
            "ask" => Ruling.Ask(ruling.Get<Request>("request")),
            _ => Ruling.Pass,
        });
    };
}

static async Task<object> CallGuard(JsonNode message)
{
    var call = message["call"]!;
    var arguments = call["arguments"]!.AsObject().ToDictionary(pair => pair.Key, pair => Value(pair.Value));
    return await ToHook(message["guard"]!)(new(call.Text("id"), call.Text("name"), arguments)) switch
    {
        { Denial: { } reason } => new { verdict = "deny", reason },
        { Requests: [var request, ..] } => new { verdict = "ask", request },
        _ => (object)new { verdict = "allow" },
    };
}

static Hook ToGuardrail(JsonNode spec)
{
    async Task<string> Later(ToolCall call)
    {
        await Task.Yield();
        return spec.Text("returns");
    }
    return (bool)spec["async"]! ? Hooks.Guardrail(Later) : Hooks.Guardrail(_ => spec.Text("returns"));
}

static Tool ToTool(JsonNode spec) =>
    new(spec.Text("name"), spec.Text("description"), arguments => Post(spec.Text("url"), arguments));

static async Task<object> RunAgent(JsonNode message)
{
    // YOUR SDK: build its agent, with any built-in tools off, and run it.
    var human = message["human"] ?? new JsonObject();
    Hook[] wider = message["wider_hook"] is { } hook ? [ToHook(hook)] : [];
    Hook[] guardrails = message["guardrail"] is { } guardrail ? [ToGuardrail(guardrail)] : [];
    var agent = new Agent(new Runtime(ToEndpoint(message["chat"]!), wider))
    {
        Tools = [.. message.Each("tools").Select(ToTool)],
        BeforeTool = [.. guardrails, .. message.Each("hooks").Select(ToHook)],
        WaitFor = human.Text("via") == "wait_for" ? request => Post<Approval>(human.Text("url"), request) : null,
    };
    var run = await agent.RunAsync(message.Text("prompt"));
    while (run.Requests is [var pending, ..] && human.Text("via") == "resume"
        && await Post<Approval?>(human.Text("url"), pending) is { } approval)
    {
        run = await agent.ResumeAsync(run, approval);
    }
    return new { run.Status, run.Text, request = run.Requests?.FirstOrDefault() };
}
