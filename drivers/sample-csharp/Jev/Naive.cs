using System.Collections;
using System.Text.Encodings.Web;
using System.Text.Json;

namespace Jev;

/// <summary>Not canonical: the usual recipe for sorted JSON, kept to show what the suite catches.</summary>
public static class Naive
{
    static readonly JsonSerializerOptions Relaxed = new() { Encoder = JavaScriptEncoder.UnsafeRelaxedJsonEscaping };

    public static byte[] Request(string model, object questions, object? state) =>
        JsonSerializer.SerializeToUtf8Bytes(new { model, questions = Sorted(questions), state }, Relaxed);

    static object? Sorted(object? value) => value is IDictionary map
        ? map.Keys.Cast<string>().Order().ToDictionary(key => key, key => Sorted(map[key]))
        : value;
}
