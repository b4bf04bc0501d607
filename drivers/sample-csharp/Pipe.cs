global using Map = System.Collections.Generic.Dictionary<string, object?>;
using System.Collections.Concurrent;
using System.Diagnostics;
using System.Globalization;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;
using System.Text.RegularExpressions;

/// <summary>Thrown on purpose, where the kit tells one of the host's own functions to fail.</summary>
sealed class HostFailureException(string what) : Exception($"{what} failed");

/// <summary>Throw this if the SDK's types cannot hold an awkward input.</summary>
sealed class UnrepresentableException(string reason) : Exception(reason);

/// <summary>Never thrown: it stands in for an SDK that has no error class of its own.</summary>
abstract class NoOwnException : Exception;

/// <summary>
/// The adapter protocol for any C# SDK. There is nothing here to change. <c>Serve</c> reads the
/// messages and calls the adapter's operations. It keeps objects between messages, overlaps the
/// messages that are sent together, and reports each error.
/// </summary>
static class Pipe
{
    const int MaxDepth = 1024;

    // The default encoder writes ASCII.
    static readonly JsonSerializerOptions Json = new()
    {
        PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower,
        DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
        NumberHandling = JsonNumberHandling.AllowNamedFloatingPointLiterals,
        Converters = { new JsonStringEnumConverter(JsonNamingPolicy.SnakeCaseLower) },
        MaxDepth = MaxDepth,
    };

    static readonly HttpClient Client = new();

    // What the host's callbacks have received for the message in hand.
    static readonly ConcurrentQueue<object> Events = [];

    // Emptied when the next scenario starts.
    static readonly ConcurrentDictionary<string, Lazy<object?>> Memory = [];

    /// <summary>Tells the kit what one of the host's callbacks received.</summary>
    public static void Emit(object callback) => Events.Enqueue(callback);

    public static void Warn(string text) => Emit(new { @event = "warning", text });

    /// <summary>A member of a message, or the default if it is absent.</summary>
    public static T Get<T>(this JsonNode node, string name) => node[name].Deserialize<T>(Json)!;

    public static string Text(this JsonNode node, string name) => (string)node[name]!;

    public static IEnumerable<JsonNode> Each(this JsonNode node, string name) =>
        node[name]?.AsArray().OfType<JsonNode>() ?? [];

    /// <summary>Host data, from the protocol's form.</summary>
    public static object? Value(JsonNode? encoded) => encoded switch
    {
        null => null,
        JsonArray items => items.Select(Value).ToList(),
        JsonObject tagged => tagged.Single().Key switch
        {
            "map" => tagged.Each("map").ToDictionary(pair => (string)Value(pair[0])!, pair => Value(pair[1])),
            "int" => long.Parse(tagged.Text("int"), CultureInfo.InvariantCulture),
            "float" => double.Parse(tagged.Text("float"), CultureInfo.InvariantCulture),
            "utf16" => string.Concat(tagged.Each("utf16").Select(unit => (char)(int)unit)),
            _ => tagged.Text("symbol"),
        },
        _ => encoded.GetValueKind() == JsonValueKind.String ? (string?)encoded : (bool)encoded,
    };

    /// <summary>Host data, from plain JSON such as a call's arguments.</summary>
    public static object? Plain(JsonNode? json) => json?.GetValueKind() switch
    {
        null => null,
        JsonValueKind.Object => json.AsObject().ToDictionary(member => member.Key, member => Plain(member.Value)),
        JsonValueKind.Array => json.AsArray().Select(Plain).ToList(),
        // JSON's escapes are among a Regex's. System.Text.Json would refuse a lone surrogate.
        JsonValueKind.String => Regex.Unescape(json.GetValue<JsonElement>().GetRawText()[1..^1]),
        JsonValueKind.Number => json.AsValue().TryGetValue(out long whole) ? whole : (object)(double)json,
        _ => (bool)json,
    };

    /// <summary>These members of a map, as an <c>on</c> gives them.</summary>
    public static Map Pick(object? whole, string[] keys) =>
        keys.Where(((Map)whole!).ContainsKey).ToDictionary(key => key, key => ((Map)whole)[key]);

    /// <summary>Builds an object once for each name in a scenario. With no name, builds a new one.</summary>
    public static T Kept<T>(JsonNode? name, Func<T> build) =>
        name is null ? build() : (T)Memory.GetOrAdd((string)name!, new Lazy<object?>(() => build())).Value!;

    /// <summary>The map that the last call had under this name, refilled, if the message asks that.</summary>
    public static Dictionary<string, T> Owned<T>(JsonNode message, string name, Dictionary<string, T> given)
    {
        if ((bool?)message["in_place"] != true) return given;
        var container = Kept($"the host's {name}", () => new Dictionary<string, T>());
        container.Clear();
        foreach (var (key, member) in given) container[key] = member;
        return container;
    }

    /// <summary>The state to evaluate.</summary>
    public static object? StateOf(JsonNode message) => Value(message["state"]) switch
    {
        Map members => Owned(message, "state", members),
        var other => other,
    };

    /// <summary>
    /// Makes the call once for each of the message's rounds, and gives the last result. It tells the
    /// kit if a kept classifier alters the inputs.
    /// </summary>
    public static async Task<T> Evaluating<T>(JsonNode message, object?[] inputs, Func<Task<T>> call)
    {
        string Snapshot() => message["classifier"]!["keep"] is null ? "" : JsonSerializer.Serialize(inputs, Json);
        var before = Snapshot();
        List<T> results = [];
        try
        {
            foreach (var variables in message.Get<Dictionary<string, string>[]?>("rounds") ?? [[]])
            {
                foreach (var (name, text) in variables) Environment.SetEnvironmentVariable(name, text);
                results.Add(await call());
            }
            return results[^1];
        }
        finally
        {
            if (Snapshot() != before) Emit(new { @event = "inputs-changed" });
        }
    }

    /// <summary>Calls the mock, as a tool does.</summary>
    public static async Task<string> Post(string url, object payload)
    {
        using var response = await Client.PostAsync(url, new StringContent(JsonSerializer.Serialize(payload, Json)));
        return await response.Content.ReadAsStringAsync();
    }

    /// <summary>What a host's own hook says of a call: a verdict, with a reason, request or arguments.</summary>
    public static async Task<JsonNode> RulingOf(JsonNode hook, string name, object? arguments)
    {
        JsonNode said = new JsonObject { ["verdict"] = "allow" };
        if (hook.Text("kind") == "scripted")
            said = Parse(await Post(hook.Text("url"), new Map { ["name"] = name, ["arguments"] = arguments }));
        else if (JsonSerializer.SerializeToNode(arguments, Json) is JsonObject members
            && members["command"]?.GetValueKind() == JsonValueKind.String)
            said = hook["rulings"]![members.Text("command")] ?? said;
        return said.Text("verdict") == "throw" ? throw new HostFailureException("the host's hook") : said;
    }

    /// <summary>What a guardrail returns.</summary>
    public static object? VerdictOf(JsonNode guardrail) => (bool?)guardrail["throws"] == true
        ? throw new HostFailureException("the host's guardrail")
        : Value(guardrail["returns"]);

    /// <summary>The human's Answer to each Request, or null where there is none.</summary>
    public static async Task<TAnswer?[]> AskHuman<TAnswer>(JsonNode message, object[] requests) =>
        Parse(await Post(message["human"]!.Text("url"), requests)) is JsonArray answers
            ? answers.Deserialize<TAnswer?[]>(Json)!
            : throw new HostFailureException("the human's channel");

    /// <summary>
    /// Answers messages until the input ends. <c>TOwn</c> is the base class of the SDK's errors, and
    /// <c>statusOf</c> reads the HTTP status from one.
    /// </summary>
    public static void Serve<TOwn>(Dictionary<string, Func<JsonNode, Task<object>>> operations, Func<TOwn, int?> statusOf)
    {
        using var input = new StreamReader(Console.OpenStandardInput());
        using var output = new StreamWriter(Console.OpenStandardOutput());
        Console.SetOut(Console.Error);
        operations["together"] = Together;
        string? scenario = null;
        while (input.ReadLine() is { } line)
        {
            var message = Parse(line);
            if (message.Text("scenario") != scenario) Memory.Clear();
            scenario = message.Text("scenario");
            Events.Clear();
            var reply = new Map(EndingOf(message)) { ["id"] = message["id"], ["events"] = Events };
            output.WriteLine(JsonSerializer.Serialize(reply, Json));
            output.Flush();
        }

        // A thread for each, so that the calls overlap even if the SDK blocks.
        async Task<object> Together(JsonNode message) => new
        {
            replies = await Task.WhenAll(message.Each("messages")
                .Select(each => Task.Factory.StartNew(() => EndingOf(each), TaskCreationOptions.LongRunning))),
        };

        Map EndingOf(JsonNode message)
        {
            try
            {
                var operation = operations.GetValueOrDefault(message.Text("op"))
                    ?? throw new NotSupportedException($"this adapter has no operation {message["op"]}");
                // Written here, so that a result which JSON cannot hold ends only this operation.
                return new() { ["ok"] = JsonSerializer.SerializeToElement(operation(message).GetAwaiter().GetResult(), Json) };
            }
            catch (Exception error)
            {
                var kind = error switch
                {
                    UnrepresentableException => "unrepresentable",
                    TOwn => "sdk",
                    not HostFailureException when StartedInAdapter(error) => "adapter",
                    _ => "stray",
                };
                var status = error is TOwn own ? statusOf(own) : null;
                return new() { ["error"] = new { kind, type = error.GetType().Name, error.Message, detail = $"{error}", status } };
            }
        }
    }

    static JsonNode Parse(string text) => JsonNode.Parse(text, documentOptions: new() { MaxDepth = MaxDepth })!;

    /// <summary>Looks past .NET's own frames, to their caller. Only the adapter has no namespace.</summary>
    static bool StartedInAdapter(Exception error) => new StackTrace(error).GetFrames()
        .Select(frame => frame.GetMethod()?.DeclaringType).OfType<Type>()
        .FirstOrDefault(type => type.Namespace?.Split('.')[0] != "System") is { Namespace: null };
}
