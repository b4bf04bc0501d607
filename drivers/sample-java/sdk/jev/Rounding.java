package jev;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/**
 * A reply's numbers are rounded to two decimals, so each true value is within half a step of its
 * own. This asks whether true probabilities, none negative and summing to 1, fit the shares.
 */
record Rounding(Collection<Double> shares) {
  private static final double FLOAT_ERROR = 1e-9;
  private static final double HALF_STEP = 0.005 + FLOAT_ERROR;

  boolean couldSumToOne() {
    return spare() >= 0 && shares.stream().mapToDouble(Rounding::most).sum() >= 1;
  }

  /** Raises the chosen share as far as it can go. The others must then fit below it. */
  boolean couldLead(double chosen) {
    double top = Math.min(most(chosen), least(chosen) + spare());
    double capped = shares.stream().mapToDouble(share -> Math.min(most(share), top)).sum();
    return least(Collections.max(shares)) <= top && capped >= 1 - FLOAT_ERROR;
  }

  /** Whether the score lies between the lowest and the highest possible mean level. */
  boolean couldAverage(double score) {
    var byLevel = new ArrayList<>(shares);
    double lowest = lowestMean(byLevel);
    Collections.reverse(byLevel);
    double highest = byLevel.size() - 1 - lowestMean(byLevel);
    return lowest - HALF_STEP <= score && score <= highest + HALF_STEP;
  }

  /** Gives each level its least, and what is spare to the lowest levels first. */
  private double lowestMean(List<Double> byLevel) {
    double mean = 0;
    double left = spare();
    for (int level = 0; level < byLevel.size(); level++) {
      double share = byLevel.get(level);
      double extra = Math.min(left, most(share) - least(share));
      mean += level * (least(share) + extra);
      left -= extra;
    }
    return mean;
  }

  /** What is left of 1 when every share is at its least. */
  private double spare() {
    return 1 - shares.stream().mapToDouble(Rounding::least).sum();
  }

  private static double least(double share) {
    return Math.max(0, share - HALF_STEP);
  }

  private static double most(double share) {
    return share + HALF_STEP;
  }
}
