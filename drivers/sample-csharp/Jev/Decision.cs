global using Numbers = System.Collections.Generic.IReadOnlyDictionary<string, double>;
using System.Globalization;
using System.Text.Json;

namespace Jev;

public abstract record Answer;
public sealed record NoulAnswer(double Noul) : Answer;
public sealed record ChoiceAnswer(string Choice, Numbers Probabilities, double Confidence) : Answer;
public sealed record ScoreAnswer(
    double Score, Numbers Probabilities, double Confidence, IReadOnlyDictionary<string, JsonElement>? Legend) : Answer;
public sealed record Usage(long InputTokens, long OutputTokens);

/// <summary>A reply that fits its questions. Nothing in it is repaired or defaulted.</summary>
public sealed record Decision(string Model, IReadOnlyDictionary<string, Answer> Answers, Usage Usage, bool Calibrated)
{
    // Nullable, or a missing risk would read as 0, the safest there is.
    sealed record WireAnswer(
        string? Type = null, double? Noul = null, string? Choice = null, double? Score = null,
        Numbers? Probabilities = null, double? Confidence = null, Dictionary<string, JsonElement>? Legend = null);

    sealed record Reply(string Model, Dictionary<string, WireAnswer?> Answers, Usage Usage, bool? Calibrated = null);

    internal static Decision Decode(byte[] body, Questions questions)
    {
        var reply = Wire.Parse<Reply>(body);
        var answers = new Dictionary<string, Answer>();
        foreach (var (key, question) in questions)
        {
            answers[key] = Decode(reply.Answers.GetValueOrDefault(key), question)
                ?? throw new BackendException($"answer '{key}' is missing, or does not fit its {question.Type}");
        }
        if (reply.Answers.Count != answers.Count || reply.Usage is { InputTokens: < 0 } or { OutputTokens: < 0 })
        {
            throw new BackendException("the reply has an answer to no question, or a negative token count");
        }
        return new(reply.Model, answers, reply.Usage, reply.Calibrated ?? true);
    }

    static Answer? Decode(WireAnswer? wire, Question question) => (question, wire) switch
    {
        (_, { Type: { } type }) when type != question.Type => null,
        (Noul, { Noul: >= 0 and <= 1 and double noul }) => new NoulAnswer(noul),
        (Choice asked, { Choice: { } choice, Probabilities: { } shares, Confidence: >= 0 and <= 1 and double sure })
            when Covers(shares, [.. asked.Options.Keys]) && Leads(choice, shares)
            => new ChoiceAnswer(choice, shares, sure),
        (Score asked, { Score: { } score, Probabilities: { } shares, Confidence: >= 0 and <= 1 and double sure })
            when Follows(score, shares, asked.Levels.Count)
                && (wire.Legend is null or { Count: 0 } || wire.Legend.Keys.ToHashSet().SetEquals(shares.Keys))
            => new ScoreAnswer(score, shares, sure, wire.Legend),
        _ => null,
    };

    static bool Covers(Numbers shares, string[] names) =>
        shares.Count == names.Length
        && names.All(name => shares.TryGetValue(name, out var share) && share is >= 0 and <= 1)
        && Rounding.CouldSumToOne([.. shares.Values]);

    static bool Leads(string choice, Numbers shares) =>
        shares.TryGetValue(choice, out var share) && Rounding.CouldLead(share, [.. shares.Values]);

    static bool Follows(double score, Numbers shares, int count)
    {
        string[] names = [.. Enumerable.Range(0, count).Select(level => level.ToString(CultureInfo.InvariantCulture))];
        return Covers(shares, names) && score >= 0 && score <= count - 1
            && Rounding.CouldAverage(score, [.. names.Select(name => shares[name])]);
    }
}
