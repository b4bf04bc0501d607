package jev;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Turns a Decision into a Verdict. Thresholds live here, in code. */
public interface Rule {
  /** What was kept, most probable first. For bands it is the one band that won. */
  record Verdict(
      List<String> kept, Map<String, Double> evidence, String model, boolean calibrated) {
    Verdict(List<String> kept, Map<String, Double> evidence, Decision decision) {
      this(kept, evidence, decision.model(), decision.calibrated());
    }
  }

  /** {@code previous} is the last Verdict on the same subject, for hysteresis, or null. */
  Verdict apply(Decision decision, Verdict previous);

  /** The chosen item; or, of several nouls, the most probable. */
  static Rule one() {
    return (decision, previous) ->
        decision.answers().values().iterator().next() instanceof Decision.Choice answer
            ? new Verdict(List.of(answer.choice()), shares(decision), decision)
            : ranked(decision, 1, 0);
  }

  static Rule topK(int k) {
    if (k < 1) {
      throw JevException.input("topK keeps at least one item");
    }
    return (decision, previous) -> ranked(decision, k, 0);
  }

  static Rule atLeast(double threshold) {
    return (decision, previous) -> ranked(decision, Integer.MAX_VALUE, threshold);
  }

  /** Allows below askAt, denies from denyAt, and asks between. The strictest question wins. */
  record Bands(double askAt, double denyAt, double hysteresis, boolean allowUncalibrated)
      implements Rule {
    private static final List<String> NAMES = List.of("allow", "ask", "deny");

    /** Identical calls spread over about 0.05, so a nearer boundary flips from run to run. */
    private static final double CLEARANCE = 0.1 - 1e-9;

    public Bands {
      if (!(askAt <= denyAt && hysteresis >= 0)) {
        throw JevException.input("bands need askAt <= denyAt and hysteresis >= 0");
      }
    }

    /** Warns of each typical value that is too near a boundary. */
    public Bands expecting(List<Double> expected, Consumer<String> warn) {
      for (double value : expected) {
        double gap = Math.min(Math.abs(value - askAt), Math.abs(value - denyAt));
        if (gap < CLEARANCE && hysteresis == 0) {
          warn.accept("a boundary is within 0.1 of the expected " + value);
        }
      }
      return this;
    }

    @Override
    public Verdict apply(Decision decision, Verdict previous) {
      if (!decision.calibrated() && !allowUncalibrated) {
        throw new JevException(JevException.Kind.UNCALIBRATED, "bands need a calibrated Decision");
      }
      var values = new LinkedHashMap<String, Double>();
      decision.answers().forEach((key, answer) -> values.put(key, value(answer)));
      double worst = Collections.max(values.values());
      // Hysteresis delays leaving a stricter band, and never entering one.
      int held = previous == null ? 0 : NAMES.indexOf(previous.kept().get(0));
      boolean asks = worst >= askAt - (held >= 1 ? hysteresis : 0);
      boolean denies = worst >= denyAt - (held == 2 ? hysteresis : 0);
      return new Verdict(List.of(denies ? "deny" : asks ? "ask" : "allow"), values, decision);
    }

    private static double value(Decision.Answer answer) {
      if (answer instanceof Decision.Score score) {
        return score.score();
      } else if (answer instanceof Decision.Noul noul) {
        return noul.noul();
      }
      throw JevException.input("bands rule on nouls and scores, not on a choice");
    }
  }

  private static Verdict ranked(Decision decision, int limit, double threshold) {
    var shares = shares(decision);
    var order =
        Map.Entry.<String, Double>comparingByValue()
            .reversed()
            .thenComparing(Map.Entry::getKey, Json.KEY_ORDER);
    var passing = shares.entrySet().stream().filter(share -> share.getValue() >= threshold);
    var kept = passing.sorted(order).limit(limit).map(Map.Entry::getKey).toList();
    return new Verdict(kept, shares, decision);
  }

  private static Map<String, Double> shares(Decision decision) {
    var shares = new LinkedHashMap<String, Double>();
    for (var entry : decision.answers().entrySet()) {
      if (entry.getValue() instanceof Decision.Noul answer) {
        shares.put(entry.getKey(), answer.noul());
      } else if (entry.getValue() instanceof Decision.Choice answer
          && decision.answers().size() == 1) {
        return answer.probabilities();
      } else {
        throw JevException.input("only one choice, or any number of nouls, can be ranked");
      }
    }
    return shares;
  }
}
