using System.Text;

namespace Jev;

public interface IClassifier
{
    /// <summary>Answers questions about a state: text, a list or a dictionary.</summary>
    Task<Decision> EvaluateAsync(object? state, Questions questions);
}

public delegate byte[] RequestEncoder(string model, object questions, object? state);

/// <summary>Asks a live service.</summary>
public sealed class SystemOne(Endpoint endpoint, RequestEncoder? encode = null) : IClassifier
{
    public async Task<Decision> EvaluateAsync(object? state, Questions questions)
    {
        var body = (encode ?? Canonical.Request)(endpoint.Model, Question.ToWire(questions), state);
        return Decision.Decode(await endpoint.PostAsync("/systemone", body), questions);
    }
}

/// <summary>Replays recorded replies. It has no endpoint, so a miss cannot become a live call.</summary>
public sealed class Static : IClassifier
{
    readonly Dictionary<string, byte[]> replies = [];

    public void Record(object? state, Questions questions, string reply) =>
        replies[Key(state, questions)] = Encoding.UTF8.GetBytes(reply);

    public async Task<Decision> EvaluateAsync(object? state, Questions questions) =>
        replies.TryGetValue(Key(state, questions), out var reply)
            ? Decision.Decode(reply, questions)
            : throw new BackendException("no record has this state and these questions") { IsOutage = false };

    static string Key(object? state, Questions questions) => Canonical.Write(new[] { state, Question.ToWire(questions) });
}
