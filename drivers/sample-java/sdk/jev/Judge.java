package jev;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import jev.Rule.Verdict;

/** What to look at, what to ask, and how to rule. */
public interface Judge {
  /** A tool, skill or agent, as a judge sees it. */
  record Item(String name, String description) {}

  /** {@code previous} is the last Verdict on the same subject, for hysteresis, or null. */
  Verdict rule(Classifier classifier, Object state, List<Item> items, Verdict previous);

  /** Only what {@code on} returns reaches the classifier. */
  static Judge of(
      UnaryOperator<Object> on, Function<List<Item>, Map<String, Question>> ask, Rule rule) {
    return (classifier, state, items, previous) ->
        rule.apply(classifier.evaluate(on.apply(state), ask.apply(items)), previous);
  }

  /** Judges in sequence. Each is offered only the items that the last one kept. */
  static Judge tree(Judge first, Judge next) {
    return (classifier, state, items, previous) -> {
      Verdict early = first.rule(classifier, state, items, null);
      var left = items.stream().filter(item -> early.kept().contains(item.name())).toList();
      if (left.isEmpty()) {
        return early;
      }
      Verdict late = next.rule(classifier, state, left, previous);
      boolean calibrated = early.calibrated() && late.calibrated();
      return new Verdict(late.kept(), late.evidence(), late.model(), calibrated);
    };
  }

  static Question choiceOver(String instructions, List<Item> items) {
    var options = new LinkedHashMap<String, String>();
    items.forEach(item -> options.put(item.name(), item.description()));
    if (options.size() < items.size()) {
      throw JevException.input("two items have one name");
    }
    return new Question.Choice(instructions, options);
  }
}
