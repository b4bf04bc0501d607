namespace Jev;

/// <summary>What a rule kept, most probable first, and the numbers behind it.</summary>
public sealed record Verdict(IReadOnlyList<string> Kept, Numbers Evidence, string Model, bool Calibrated);

/// <summary><c>previous</c> is the last Verdict on the same subject, for hysteresis.</summary>
public delegate Verdict Rule(Decision decision, Verdict? previous);

public static class Rules
{
    // Identical calls spread over about 0.05, so a nearer boundary flips from run to run.
    const double Clearance = 0.1;
    static readonly string[] BandNames = ["allow", "ask", "deny"];

    /// <summary>Keeps the chosen option, or the most probable of several nouls.</summary>
    public static Rule One() => (decision, previous) =>
    {
        var top = TopK(1)(decision, previous);
        return decision.Answers.Values.First() is ChoiceAnswer answer ? top with { Kept = [answer.Choice] } : top;
    };

    public static Rule TopK(int k) => Ranking((_, place) => place < k);

    public static Rule AtLeast(double threshold) => Ranking((share, _) => share >= threshold);

    static Rule Ranking(Func<double, int, bool> keeps) => (decision, _) =>
    {
        var shares = decision.Answers.Values.ToArray() is [ChoiceAnswer choice]
            ? choice.Probabilities
            : Values(decision, answer => (answer as NoulAnswer)?.Noul);
        var kept = shares.Keys.OrderByDescending(name => shares[name]).ThenBy(name => name, Canonical.Order)
            .Where((name, place) => keeps(shares[name], place));
        return new([.. kept], shares, decision.Model, decision.Calibrated);
    };

    /// <summary>
    /// Keeps "allow" below <c>askAt</c>, "deny" from <c>denyAt</c> and "ask" between. The strictest wins.
    /// To leave the previous band, a value must fall <c>hysteresis</c> below its boundary.
    /// </summary>
    public static Rule Bands(
        double askAt, double denyAt, double[]? expected = null, double hysteresis = 0,
        bool allowUncalibrated = false, Action<string>? warn = null)
    {
        if (!(askAt <= denyAt && hysteresis >= 0))
            throw new JevException("bands need askAt <= denyAt, and a hysteresis of 0 or more");
        double[] boundaries = [askAt, denyAt];
        foreach (var value in expected ?? [])
        {
            if (hysteresis == 0 && boundaries.Any(boundary => Math.Abs(value - boundary) < Clearance - 1e-9))
                (warn ?? Console.Error.WriteLine)($"a boundary is too near the expected {Canonical.Write(value)}");
        }
        return (decision, previous) =>
        {
            if (!decision.Calibrated && !allowUncalibrated)
                throw new JevException("bands refuse an uncalibrated Decision");
            var values = Values(decision, answer => (answer as NoulAnswer)?.Noul ?? (answer as ScoreAnswer)?.Score);
            var held = previous is { Kept: [var last] } ? Array.IndexOf(BandNames, last) : 0;
            var passed = boundaries.Where((edge, at) => values.Values.Max() >= edge - (at < held ? hysteresis : 0));
            return new([BandNames[passed.Count()]], values, decision.Model, decision.Calibrated);
        };
    }

    static Dictionary<string, double> Values(Decision decision, Func<Answer, double?> read) =>
        decision.Answers.ToDictionary(
            pair => pair.Key,
            pair => read(pair.Value) ?? throw new JevException($"this rule cannot rule on '{pair.Key}'"));
}
