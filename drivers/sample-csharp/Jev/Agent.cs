using System.Text.Json;

namespace Jev;

public sealed record Tool(string Name, string Description, Func<Dictionary<string, object?>, Task<string>> Run)
    : Item(Name, Description);

/// <summary>What agents share. Its hooks are heard before an agent's own, and never replaced.</summary>
public sealed record Runtime(Endpoint Chat, params Hook[] Hooks);

public enum Status { Running, Done, Pending, Incomplete }

/// <summary>Plain data, so a pending run can be saved. Keep it where only the host can write.</summary>
/// <param name="Calls">Not settled yet. The first is in hand.</param>
/// <param name="Requests">What that call still waits for, or null until the hooks are heard.</param>
public sealed record Run(Status Status, Message[] Messages, FunctionCall[] Calls, Request[]? Requests = null, int Turns = 0)
{
    public string Text => Status == Status.Done ? Messages[^1].Content ?? "" : "";

    /// <summary>Text that <c>Load</c> can read in any process.</summary>
    public string Save() => JsonSerializer.Serialize(this, Wire.Options);

    public static Run Load(string saved)
    {
        try
        {
            return JsonSerializer.Deserialize<Run>(saved, Wire.Options) ?? throw new JsonException();
        }
        catch (JsonException)
        {
            throw new JevException("this text is not a saved run");
        }
    }

    internal Run Answered(Approval? approval)
    {
        if (Requests is not [var pending, .. var rest] || approval is null || approval.Id != pending.Id)
            throw new JevException("this is no answer to the pending Request");
        return approval.Ok ? this with { Requests = rest } : Settled("error: a human declined this call");
    }

    internal Run Settled(string result) =>
        new(Status, [.. Messages, new("tool", result, ToolCallId: Calls[0].Id)], Calls[1..], null, Turns);
}

/// <summary>A chat model with tools.</summary>
public sealed class Agent(Runtime runtime)
{
    const int MaxTurns = 20;

    public IReadOnlyList<Tool> Tools { get; init; } = [];

    public IReadOnlyList<Hook> BeforeTool { get; init; } = [];

    /// <summary>Without it, a Request halts the run.</summary>
    public Func<Request, Task<Approval?>>? WaitFor { get; init; }

    public Task<Run> RunAsync(string prompt) => LoopAsync(new(Status.Running, [new("user", prompt)], []));

    /// <summary>Goes on from a pending run, with the very call that its Request was raised for.</summary>
    public async Task<Run> ResumeAsync(Run run, Approval approval) =>
        await LoopAsync(run.Answered(approval) with { Status = Status.Running });

    async Task<Run> LoopAsync(Run run)
    {
        while (run.Status == Status.Running)
        {
            run = run switch
            {
                { Requests: [var request, ..] } when WaitFor is not null => run.Answered(await WaitFor(request)),
                { Requests: [_, ..] } => run with { Status = Status.Pending },
                { Calls: [var call, ..] } => await AdvanceAsync(run, call),
                { Turns: >= MaxTurns } => run with { Status = Status.Incomplete },
                _ => await TurnAsync(run),
            };
        }
        return run;
    }

    async Task<Run> TurnAsync(Run run)
    {
        var message = await Chat.CompleteAsync(runtime.Chat, run.Messages, Tools);
        var calls = message.ToolCalls ?? [];
        return new(calls is [] ? Status.Done : Status.Running, [.. run.Messages, message], calls, null, run.Turns + 1);
    }

    /// <summary>Puts the call in hand to the hooks or, once they have been heard, runs it.</summary>
    async Task<Run> AdvanceAsync(Run run, FunctionCall call)
    {
        var tool = Tools.FirstOrDefault(tool => tool.Name == call.Function.Name);
        if (tool is null || call.Function.ParseArguments() is not { } arguments)
            return run.Settled("error: no such tool, or the arguments are not an object");
        if (run.Requests is null)
        {
            var (denial, requests) = await Hooks.Chain([.. runtime.Hooks, .. BeforeTool])(new(call.Id, tool.Name, arguments));
            return denial is null ? run with { Requests = [.. requests] } : run.Settled($"error: denied: {denial}");
        }
        try
        {
            return run.Settled(await tool.Run(arguments));
        }
        catch (Exception error)
        {
            return run.Settled($"error: {error.Message}"); // The model may recover.
        }
    }
}
