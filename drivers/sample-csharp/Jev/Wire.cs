using System.Text.Json;
using System.Text.Json.Serialization;

namespace Jev;

/// <summary>JSON where its bytes do not matter: replies, the chat and saved runs.</summary>
static class Wire
{
    public static readonly JsonSerializerOptions Options = new()
    {
        PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower,
        DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
        MaxDepth = 128, // A saved run holds arguments of 64 levels.
        RespectNullableAnnotations = true,
        RespectRequiredConstructorParameters = true,
    };

    public static T Parse<T>(byte[] body)
    {
        try
        {
            return JsonSerializer.Deserialize<T>(body, Options) ?? throw new JsonException();
        }
        catch (JsonException)
        {
            // No inner exception: it quotes the body.
            throw new BackendException("the reply is not JSON of the expected shape");
        }
    }

    /// <summary>Parsed JSON as the plain data that a state is made of.</summary>
    public static object? Data(JsonElement json) => json.ValueKind switch
    {
        JsonValueKind.Object => json.EnumerateObject().ToDictionary(member => member.Name, member => Data(member.Value)),
        JsonValueKind.Array => json.EnumerateArray().Select(Data).ToList(),
        JsonValueKind.String => json.GetString(),
        JsonValueKind.Number => json.TryGetInt64(out var whole) ? whole : (object)json.GetDouble(),
        JsonValueKind.Null => null,
        _ => json.GetBoolean(),
    };
}
