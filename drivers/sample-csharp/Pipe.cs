global using Map = System.Collections.Generic.Dictionary<string, object?>;
using System.Globalization;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;

/// <summary>The adapter protocol for any C# SDK. There is nothing here to change.</summary>
static class Pipe
{
    // The default encoder writes ASCII.
    static readonly JsonSerializerOptions Json = new()
    {
        PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower,
        DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
        Converters = { new JsonStringEnumConverter(JsonNamingPolicy.SnakeCaseLower) },
    };

    static readonly HttpClient Client = new();

    // What the host's callbacks have received for the message in hand.
    static readonly List<object> Events = [];

    public static void Warn(string text) => Events.Add(new { @event = "warning", text });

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

    /// <summary>Calls the mock, as a tool does.</summary>
    public static async Task<string> Post(string url, object payload)
    {
        using var response = await Client.PostAsync(url, new StringContent(JsonSerializer.Serialize(payload, Json)));
        return await response.Content.ReadAsStringAsync();
    }

    /// <summary>Calls the mock, as a human does.</summary>
    public static async Task<T> Post<T>(string url, object payload) =>
        JsonSerializer.Deserialize<T>(await Post(url, payload), Json)!;

    /// <summary>Answers messages until the input ends. <c>TOwn</c> is the SDK's own error.</summary>
    public static void Serve<TOwn>(Dictionary<string, Func<JsonNode, Task<object>>> operations)
    {
        using var input = new StreamReader(Console.OpenStandardInput());
        using var output = new StreamWriter(Console.OpenStandardOutput());
        Console.SetOut(Console.Error);
        while (input.ReadLine() is { } line)
        {
            var message = JsonNode.Parse(line, documentOptions: new() { MaxDepth = 1024 })!;
            var reply = new Map { ["id"] = message["id"], ["events"] = Events };
            Events.Clear();
            try
            {
                reply["ok"] = operations[message.Text("op")](message).GetAwaiter().GetResult();
            }
            catch (Exception error)
            {
                var kind = !operations.ContainsKey(message.Text("op")) ? "adapter" : error is TOwn ? "sdk" : "stray";
                reply["error"] = new { kind, type = error.GetType().Name, error.Message, detail = error.ToString() };
            }
            output.WriteLine(JsonSerializer.Serialize(reply, Json));
            output.Flush();
        }
    }
}
