namespace Jev;

public sealed record ToolCall(string Id, string Name, Dictionary<string, object?> Arguments);

/// <summary>A question for a human. Data is plain JSON, so that a halted run can be saved.</summary>
public sealed record Request(string Id, string Kind, string Prompt, object? Data = null);

/// <summary>The human's answer to the Request with this id.</summary>
public sealed record Approval(string Id, bool Ok);

/// <summary>A hook's word on a call. None overrides another hook.</summary>
public sealed record Ruling(string? Denial, IReadOnlyList<Request> Requests)
{
    public static readonly Ruling Pass = new(null, []);

    public static Ruling Deny(string? reason) => new(reason ?? "no reason was given", []);

    public static Ruling Ask(Request request) => new(null, [request]);
}

/// <summary>Heard before a tool runs.</summary>
public delegate Task<Ruling> Hook(ToolCall call);

public static class Hooks
{
    /// <summary>Hears every hook before a human is asked, so an approval can never skip a denial.</summary>
    public static Hook Chain(params Hook[] hooks) => async call =>
    {
        List<Request> requests = [];
        foreach (var hook in hooks)
        {
            var ruling = await hook(call);
            if (ruling.Denial is not null) return ruling;
            requests.AddRange(ruling.Requests);
        }
        return new(null, requests);
    };

    /// <summary>Makes a hook of a check that returns "allow", or the reason to deny.</summary>
    public static Hook Guardrail(Func<ToolCall, Task<string>> check) => async call =>
    {
        var verdict = await check(call);
        return verdict == "allow" ? Ruling.Pass : Ruling.Deny(verdict);
    };

    public static Hook Guardrail(Func<ToolCall, string> check) => Guardrail(call => Task.FromResult(check(call)));
}
