namespace Jev;

/// <summary>
/// A reply's numbers are rounded to two decimals, so each true value is within half a step of its
/// own. This asks whether true probabilities, none negative and summing to 1, fit the reply.
/// </summary>
static class Rounding
{
    const double FloatError = 1e-9, HalfStep = 0.005 + FloatError;

    public static bool CouldSumToOne(double[] shares) => Spare(shares) >= 0 && shares.Sum(Most) >= 1;

    /// <summary>Raises the chosen share as far as it can go. The others must then fit below it.</summary>
    public static bool CouldLead(double chosen, double[] shares)
    {
        var top = Math.Min(Most(chosen), Least(chosen) + Spare(shares));
        return Least(shares.Max()) <= top && shares.Sum(share => Math.Min(Most(share), top)) >= 1 - FloatError;
    }

    /// <summary>Whether the score lies between the lowest and the highest possible mean level.</summary>
    public static bool CouldAverage(double score, double[] shares)
    {
        var highest = shares.Length - 1 - LowestMean([.. Enumerable.Reverse(shares)]);
        return LowestMean(shares) - HalfStep <= score && score <= highest + HalfStep;
    }

    /// <summary>Gives each level its least, and what is spare to the lowest levels first.</summary>
    static double LowestMean(double[] shares)
    {
        var mean = 0.0;
        var left = Spare(shares);
        foreach (var (level, share) in shares.Index())
        {
            var extra = Math.Min(left, Most(share) - Least(share));
            mean += level * (Least(share) + extra);
            left -= extra;
        }
        return mean;
    }

    /// <summary>What is left of 1 when every share is at its least.</summary>
    static double Spare(double[] shares) => 1 - shares.Sum(Least);

    static double Least(double share) => Math.Max(0, share - HalfStep);

    static double Most(double share) => share + HalfStep;
}
