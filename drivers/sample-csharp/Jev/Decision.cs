global using Numbers = System.Collections.Generic.IReadOnlyDictionary<string, double>;
using System.Globalization;

namespace Jev;

public abstract record Answer;
public sealed record NoulAnswer(double Noul) : Answer;
public sealed record ChoiceAnswer(string Choice, Numbers Probabilities, double Confidence) : Answer;
public sealed record ScoreAnswer(double Score, Numbers Probabilities, double Confidence) : Answer;
public sealed record Usage(long InputTokens, long OutputTokens);

/// <summary>A reply that fits its questions. Nothing in it is repaired or defaulted.</summary>
public sealed record Decision(string Model, IReadOnlyDictionary<string, Answer> Answers, Usage Usage, bool Calibrated)
{
    // Numbers come rounded to two decimals. The excess absorbs binary float error.
    const double Rounding = 0.005 + 1e-9;

    // Nullable, or a missing risk would read as 0, the safest there is.
    sealed record WireAnswer(
        string? Type = null, double? Noul = null, string? Choice = null, double? Score = null,
        Numbers? Probabilities = null, double? Confidence = null);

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
            => new ScoreAnswer(score, shares, sure),
        _ => null,
    };

    static bool Covers(Numbers shares, string[] names) =>
        shares.Count == names.Length
        && names.All(name => shares.TryGetValue(name, out var share) && share is >= 0 and <= 1)
        && Math.Abs(shares.Values.Sum() - 1) <= Rounding * names.Length;

    static bool Leads(string choice, Numbers shares) =>
        shares.TryGetValue(choice, out var share) && share >= shares.Values.Max() - 2 * Rounding;

    static bool Follows(double score, Numbers shares, int count)
    {
        var levels = Enumerable.Range(0, count);
        string[] names = [.. levels.Select(level => level.ToString(CultureInfo.InvariantCulture))];
        return Covers(shares, names) && score >= 0 && score <= count - 1
            && Math.Abs(score - levels.Sum(level => level * shares[names[level]])) <= Rounding * (1 + levels.Sum());
    }
}
