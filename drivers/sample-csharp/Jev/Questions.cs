global using Questions = System.Collections.Generic.IReadOnlyDictionary<string, Jev.Question>;

namespace Jev;

public abstract record Question(string Type, object? Instructions)
{
    private protected abstract object? WireCriteria { get; }

    internal static Dictionary<string, object> ToWire(Questions questions) => questions.Count == 0
        ? throw new JevException("there are no questions")
        : questions.ToDictionary(pair => pair.Key, object (pair) => pair.Value.ToWire(pair.Key));

    Dictionary<string, object?> ToWire(string key)
    {
        if (this is Choice { Options.Count: 0 }) throw new JevException($"question '{key}' has no options");
        var wire = new Dictionary<string, object?> { ["type"] = Type, ["instructions"] = Instructions };
        // Absent and empty criteria differ on the wire.
        if (WireCriteria is { } criteria) wire["criteria"] = criteria;
        return wire;
    }
}

/// <summary>How true is a statement? Criteria, if given, describe "true" and "false".</summary>
public sealed record Noul(object? Instructions, IReadOnlyDictionary<string, object?>? Criteria = null)
    : Question("noul", Instructions)
{
    private protected override object? WireCriteria => Criteria?.ToDictionary();
}

/// <summary>Which option fits? Options map names to descriptions.</summary>
public sealed record Choice(object? Instructions, IReadOnlyDictionary<string, object?> Options)
    : Question("choice", Instructions)
{
    private protected override object WireCriteria => Options.ToDictionary();
}

/// <summary>Where on a rubric? Its levels are numbered from 0.</summary>
public sealed record Score(object? Instructions, IReadOnlyList<object?> Levels) : Question("score", Instructions)
{
    private protected override object WireCriteria => Levels.ToArray();
}
