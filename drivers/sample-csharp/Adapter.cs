// The adapter for the sample SDK. It only translates: it sorts, checks and retries nothing.
using System.Runtime.CompilerServices;
using System.Text.Json.Nodes;
using Jev; // YOUR SDK: its namespace.
using static Pipe;

// YOUR SDK: the base class of its own errors, and where they keep the HTTP status.
Serve<JevException>(new()
{
    ["hello"] = _ => Task.FromResult(Hello()),
    ["evaluate"] = Evaluate,
    ["judge"] = Decide,
    ["guard"] = CallGuard,
    ["agent"] = RunAgent,
}, error => (error as BackendException)?.Status);

// YOUR SDK: name it, and claim only what it has. Start with "wire".
static object Hello() => new
{
    protocol = 1,
    sdk = new { name = "sample-csharp", version = "1.0.0", location = typeof(SystemOne).Assembly.Location },
    runtime = $".NET {Environment.Version}",
    capabilities = new[]
    {
        "wire", "structured", "canonical", "static", "rules", "host", "guard",
        "scenarios", "reuse", "host.durable", "rules.hysteresis", "guard.on", "guard.questions",
    },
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
            durable = true,
            wider = true,
            dialect = "openai-chat",
            streams = false,
        },
    },
};

static Dictionary<string, Question> ToQuestions(JsonNode? encoded) =>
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

static IClassifier ToClassifier(JsonNode spec) => Kept(spec["keep"], () => NewClassifier(spec));

static IClassifier NewClassifier(JsonNode spec)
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
    var state = StateOf(message);
    var asked = Owned(message, "questions", ToQuestions(message["questions"]));
    var decision = await Evaluating(message, [state, asked.Keys, .. asked.Values], () => classifier.EvaluateAsync(state, asked));
    var answers = decision.Answers.ToDictionary(pair => pair.Key, object (pair) => pair.Value);
    if ((bool?)message["in_place"] == true && decision.Answers is IDictionary<string, Answer> { IsReadOnly: false } owned)
        owned.Clear();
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
    spec.Get<string[]?>("on") is { } keys ? state => Pick(state, keys) : null);

static async Task<object> Decide(JsonNode message)
{
    // YOUR SDK: build its judges, and return its Verdict.
    var tree = Kept(message["keep"], () => new Tree([.. message.Each("judges").Select(ToJudge)]));
    var last = Kept(message["subject"], () => new StrongBox<Verdict>());
    var classifier = ToClassifier(message["classifier"]!);
    last.Value = await tree.DecideAsync(classifier, Value(message["state"]), message.Get<Item[]>("items"), last.Value);
    return last.Value;
}

static Hook NewGuard(JsonNode spec)
{
    // YOUR SDK: its guard.
    var levels = spec.Get<string[]>("levels");
    var asked = new Dictionary<string, Question> { ["risk"] = new Score("How risky is this call?", levels) };
    foreach (var text in spec.Get<string[]?>("more_questions") ?? [])
        asked[text] = new Score(text, levels);
    var judge = new Judge(
        _ => asked, ToRule(spec), spec.Get<string[]?>("on") is { } keys ? call => Pick(((Map)call!)["arguments"], keys) : null);
    var failOpen = !(bool)spec["fail_closed"]!;
    return new Guard(judge, ToClassifier(spec["classifier"]!), spec.Get<string[]?>("only"), failOpen).HearAsync;
}

static Hook ToHook(JsonNode spec)
{
    if (spec.Text("kind") == "judge") return Kept(spec["keep"], () => NewGuard(spec));
    // YOUR SDK: a host's own hook.
    return async call =>
    {
        var said = await RulingOf(spec, call.Name, call.Arguments);
        return said.Text("verdict") switch
        {
            "deny" => Ruling.Deny(said.Text("reason")),
            "ask" => Ruling.Ask(said.Get<Request>("request")),
            _ => Ruling.Pass,
        };
    };
}

static async Task<object> CallGuard(JsonNode message)
{
    var call = message["call"]!;
    var arguments = (Map)Plain(call["arguments"])!;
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
        return (string)VerdictOf(spec)!;
    }
    return (bool)spec["async"]! ? Hooks.Guardrail(Later) : Hooks.Guardrail(_ => (string)VerdictOf(spec)!);
}

static Tool ToTool(JsonNode spec) =>
    new(spec.Text("name"), spec.Text("description"), arguments => Post(spec.Text("url"), arguments));

static async Task<Approval?> Ask(JsonNode message, Request request) => (await AskHuman<Approval>(message, [request]))[0];

static Agent NewAgent(JsonNode message)
{
    // YOUR SDK: build its agent, with any built-in tools off.
    Hook[] wider = message["wider_hook"] is { } hook ? [ToHook(hook)] : [];
    Hook[] guardrails = message["guardrail"] is { } guardrail ? [ToGuardrail(guardrail)] : [];
    return new Agent(new Runtime(ToEndpoint(message["chat"]!), wider))
    {
        Tools = [.. message.Each("tools").Select(ToTool)],
        BeforeTool = [.. guardrails, .. message.Each("hooks").Select(ToHook)],
        WaitFor = message["human"]?.Text("via") == "wait_for" ? request => Ask(message, request) : null,
    };
}

static async Task<object> RunAgent(JsonNode message)
{
    // YOUR SDK: run its agent, resume it, and save a halt.
    var agent = Kept(message["keep"], () => NewAgent(message));
    var run = message["resume"] is { } halt
        ? await agent.ResumeAsync(Run.Load(halt.Text("saved")), halt.Get<Approval[]>("answers")[0])
        : await agent.RunAsync(message.Text("prompt"));
    while (run.Requests is [var pending, ..] && message["human"]?.Text("via") == "resume"
        && await Ask(message, pending) is { } approval)
    {
        run = await agent.ResumeAsync(run, approval);
    }
    var saved = run.Status == Status.Pending && (bool?)message["save"] == true ? run.Save() : null;
    return new { run.Status, run.Text, request = run.Requests?.FirstOrDefault(), saved };
}
