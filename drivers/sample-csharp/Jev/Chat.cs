using System.Text.Json;

namespace Jev;

public sealed record Message(string Role, string? Content = null, FunctionCall[]? ToolCalls = null, string? ToolCallId = null);

/// <summary>A tool call as the model wrote it.</summary>
public sealed record FunctionCall(string Id, string Type, Function Function);

public sealed record Function(string Name, string Arguments)
{
    internal Dictionary<string, object?>? ParseArguments()
    {
        try
        {
            return Wire.Data(JsonElement.Parse(Arguments)) as Dictionary<string, object?>;
        }
        // The other two are a repeated key and a lone surrogate.
        catch (Exception error) when (error is JsonException or ArgumentException or InvalidOperationException)
        {
            return null;
        }
    }
}

/// <summary>An OpenAI-style chat model.</summary>
static class Chat
{
    sealed record Completion(Candidate[] Choices);
    sealed record Candidate(Message Message);

    public static async Task<Message> CompleteAsync(Endpoint chat, IReadOnlyList<Message> messages, IReadOnlyList<Tool> tools)
    {
        var declared = tools.Select(tool => new
        {
            type = "function",
            function = new { tool.Name, tool.Description, parameters = new { type = "object", properties = new { } } },
        });
        // Providers refuse an empty list of tools.
        var request = new { chat.Model, messages, tools = tools.Count > 0 ? declared : null };
        var reply = await chat.PostAsync("/chat/completions", JsonSerializer.SerializeToUtf8Bytes(request, Wire.Options));
        return Wire.Parse<Completion>(reply).Choices.FirstOrDefault()?.Message
            ?? throw new BackendException("the chat completion has no message");
    }
}
