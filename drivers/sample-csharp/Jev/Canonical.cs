using System.Collections;
using System.Globalization;
using System.Text;

namespace Jev;

/// <summary>
/// Writes JSON data: null, text, numbers, booleans, lists and dictionaries. System.Text.Json cannot
/// write the canonical form: even its relaxed encoder escapes emoji, U+00A0 and DEL.
/// </summary>
public static class Canonical
{
    // The service takes a body of 64 levels, and the body itself is one.
    const int MaxDepth = 63;

    static readonly UTF8Encoding Strict = new(false, throwOnInvalidBytes: true);

    /// <summary>The order of UTF-8 bytes. The default is cultural, and Ordinal is UTF-16.</summary>
    public static readonly Comparer<string> Order = Comparer<string>.Create(
        (a, b) => Encoding.UTF8.GetBytes(a).AsSpan().SequenceCompareTo(Encoding.UTF8.GetBytes(b)));

    public static string Write(object? value) => Write(value, sorted: true);

    /// <summary>The state is outside the canonical form, and keeps the host's order.</summary>
    public static byte[] Request(string model, object questions, object? state)
    {
        var verbatim = Write(state, sorted: false);
        try
        {
            return Strict.GetBytes(
                $$"""{"model":{{Write(model)}},"questions":{{Write(questions)}},"state":{{verbatim}}}""");
        }
        catch (EncoderFallbackException)
        {
            throw new JevException("a string holds a lone surrogate");
        }
    }

    static string Write(object? value, bool sorted, int depth = 0) => value switch
    {
        null => "null",
        bool flag => flag ? "true" : "false",
        string text => Quote(text),
        double number when !double.IsFinite(number) => throw new JevException("a number is not finite"),
        // Many cultures would write 1,21.
        int or long or double or decimal => Convert.ToString(value, CultureInfo.InvariantCulture)!,
        IDictionary or IList when depth == MaxDepth => throw new JevException($"the data nests more than {MaxDepth} levels"),
        IDictionary map => $"{{{string.Join(',', Members(map, sorted, depth + 1))}}}",
        IList list => $"[{string.Join(',', list.Cast<object?>().Select(item => Write(item, sorted, depth + 1)))}]",
        _ => throw new JevException($"{value.GetType().Name} is not JSON data"),
    };

    static IEnumerable<string> Members(IDictionary map, bool sorted, int depth)
    {
        var keys = map.Keys.Cast<string>();
        return (sorted ? keys.Order(Order) : keys).Select(key => $"{Quote(key)}:{Write(map[key], sorted, depth)}");
    }

    static string Quote(string text)
    {
        var quoted = new StringBuilder("\"");
        foreach (var unit in text)
        {
            var escape = unit switch
            {
                '"' or '\\' => $@"\{unit}",
                '\b' => @"\b",
                '\f' => @"\f",
                '\n' => @"\n",
                '\r' => @"\r",
                '\t' => @"\t",
                < ' ' => $@"\u{(int)unit:x4}",
                _ => null,
            };
            if (escape is null) quoted.Append(unit);
            else quoted.Append(escape);
        }
        return quoted.Append('"').ToString();
    }
}
