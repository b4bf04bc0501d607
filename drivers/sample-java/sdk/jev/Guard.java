package jev;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** A judge that rules by bands, as a hook. */
public final class Guard implements Hook {
  private final Judge judge;
  private final Classifier classifier;
  private final boolean failClosed;

  /** For hysteresis: the Verdict on each call that was last not allowed, by its canonical text. */
  private final Map<String, Rule.Verdict> held = new ConcurrentHashMap<>();

  public Guard(Judge judge, Classifier classifier, boolean failClosed) {
    this.judge = judge;
    this.classifier = classifier;
    this.failClosed = failClosed;
  }

  /** This guard, for the named tools alone. */
  public Hook only(Collection<String> tools) {
    return call -> tools.contains(call.name()) ? before(call) : Ruling.PASS;
  }

  @Override
  public Ruling before(Call call) {
    var state = new LinkedHashMap<String, Object>(); // Map.of's order changes from run to run.
    state.put("tool", call.name());
    state.put("arguments", call.arguments());
    Rule.Verdict verdict;
    try {
      verdict = rule(state);
    } catch (JevException e) {
      // Failing open covers an outage. It does not cover bad input or uncalibrated numbers.
      boolean passes = !failClosed && e.kind == JevException.Kind.OUTAGE;
      return passes ? Ruling.PASS : Ruling.deny("the judge could not rule: " + e.getMessage());
    }
    if (verdict.kept().equals(List.of("allow"))) {
      return Ruling.PASS;
    } else if (verdict.kept().equals(List.of("ask"))) {
      var data = Map.of("call", state, "evidence", verdict.evidence(), "model", verdict.model());
      String prompt = "Approve this call to " + call.name() + "?";
      return Ruling.ask(new Request(UUID.randomUUID().toString(), "approval", prompt, data));
    }
    return Ruling.deny("the judge rated this call " + verdict.evidence());
  }

  private Rule.Verdict rule(Object state) {
    String call = Json.canonical(state);
    Rule.Verdict verdict = judge.rule(classifier, state, List.of(), held.get(call));
    if (verdict.kept().equals(List.of("allow"))) {
      held.remove(call);
    } else {
      held.put(call, verdict);
    }
    return verdict;
  }
}
