namespace Jev;

/// <summary>Something to choose: a tool, a skill or an agent.</summary>
public record Item(string Name, string Description);

/// <summary>What to ask of the items, how to rule, and what the backend may see of the state.</summary>
public sealed record Judge(Func<IReadOnlyList<Item>, Questions> Ask, Rule Rule, Func<object?, object?>? On = null)
{
    public async Task<Verdict> DecideAsync(
        IClassifier classifier, object? state, IReadOnlyList<Item>? items = null, Verdict? previous = null) =>
        Rule(await classifier.EvaluateAsync(On is null ? state : On(state), Ask(items ?? [])), previous);

    /// <summary>Asks one choice among the items.</summary>
    public static Func<IReadOnlyList<Item>, Questions> ChoiceOver(string key, string instructions) => items =>
    {
        var options = new Dictionary<string, object?>();
        foreach (var item in items)
        {
            if (!options.TryAdd(item.Name, item.Description))
                throw new JevException($"two items are named '{item.Name}'");
        }
        return new Dictionary<string, Question> { [key] = new Choice(instructions, options) };
    };
}

/// <summary>Judges in sequence. Each is offered only the items that the last one kept.</summary>
public sealed class Tree(params Judge[] judges)
{
    public async Task<Verdict> DecideAsync(
        IClassifier classifier, object? state, IReadOnlyList<Item> items, Verdict? previous = null)
    {
        Verdict? last = null;
        foreach (var judge in judges)
        {
            var verdict = await judge.DecideAsync(classifier, state, items, previous);
            last = verdict with { Calibrated = verdict.Calibrated && (last?.Calibrated ?? true) };
            items = [.. items.Where(item => verdict.Kept.Contains(item.Name))];
            if (items.Count == 0) break;
        }
        return last ?? throw new JevException("a tree needs a judge");
    }
}
