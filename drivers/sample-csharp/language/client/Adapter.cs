// The adapter for a Jev client. It only translates: it sorts, checks and retries nothing.
using System.Text.Json.Nodes;
using static Pipe;

const string Unfilled = "fill in the places marked YOUR SDK in Adapter.cs";

// YOUR SDK: the base class of its own errors, and the HTTP status that one holds, or null.
Serve<NoOwnException>(new() { ["hello"] = _ => Task.FromResult(Hello()), ["evaluate"] = Evaluate }, error => null);

// YOUR SDK: name it. Claim "wire.requests" in place of "wire" if it has no retries or timeout.
static object Hello() => new
{
    protocol = 1,
    sdk = new { name = "your-sdk", version = "0.0.0" },
    runtime = $".NET {Environment.Version}",
    capabilities = new[] { "wire", "scenarios", "reuse" },
};

// YOUR SDK: build its client, and return that type. The spec has "base_url" and "model", and may
// have "timeout" (in seconds) and "retries".
static object NewClient(JsonNode spec, string? apiKey) => throw new NotImplementedException(Unfilled);

static async Task<object> Evaluate(JsonNode message)
{
    var spec = message["classifier"]!;
    var apiKey = Environment.GetEnvironmentVariable(spec.Text("api_key_env"));
    var client = Kept(spec["keep"], () => NewClient(spec, apiKey));
    var state = StateOf(message);
    // YOUR SDK: build its question types, from maps of "type", "instructions" and "criteria".
    var questions = Owned(message, "questions", (Map)Value(message["questions"])!);
    // YOUR SDK: call the client, and return its Decision in the shape of a System One reply.
    return await Evaluating<object>(message, [state, questions], () => throw new NotImplementedException(Unfilled));
}
