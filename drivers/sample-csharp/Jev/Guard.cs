using System.Collections.Concurrent;

namespace Jev;

/// <summary>Puts a judge that rules by bands before tools. Failing open covers only an outage.</summary>
public sealed class Guard(Judge judge, IClassifier classifier, string[]? only = null, bool failOpen = false)
{
    // For hysteresis: the Verdict on each call that was last not allowed, by its canonical text.
    readonly ConcurrentDictionary<string, Verdict> held = [];

    /// <summary>A Hook, which judges the state {tool, arguments}.</summary>
    public async Task<Ruling> HearAsync(ToolCall call)
    {
        if (only is not null && !only.Contains(call.Name)) return Ruling.Pass;
        var state = new Dictionary<string, object?> { ["tool"] = call.Name, ["arguments"] = call.Arguments };
        try
        {
            var verdict = await DecideAsync(state);
            var data = new { call = state, evidence = verdict.Evidence, model = verdict.Model };
            return verdict.Kept switch
            {
                ["allow"] => Ruling.Pass,
                ["ask"] => Ruling.Ask(new($"{Guid.NewGuid()}", "approval", $"Approve this call to {call.Name}?", data)),
                _ => Ruling.Deny($"the judge rated this call {Canonical.Write(verdict.Evidence)}"),
            };
        }
        catch (JevException error)
        {
            return failOpen && error is BackendException { IsOutage: true }
                ? Ruling.Pass
                : Ruling.Deny($"the judge could not rule: {error.Message}");
        }
    }

    async Task<Verdict> DecideAsync(object state)
    {
        var call = Canonical.Write(state);
        var verdict = await judge.DecideAsync(classifier, state, previous: held.GetValueOrDefault(call));
        if (verdict.Kept is ["allow"]) held.TryRemove(call, out _);
        else held[call] = verdict;
        return verdict;
    }
}
