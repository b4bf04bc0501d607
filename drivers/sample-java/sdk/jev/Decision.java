package jev;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A reply that fits its questions. Nothing in it is repaired or defaulted. */
public record Decision(String model, Map<String, Answer> answers, Usage usage, boolean calibrated) {
  public sealed interface Answer {}

  public record Noul(double noul) implements Answer {}

  public record Choice(String choice, Map<String, Double> probabilities, double confidence)
      implements Answer {}

  public record Score(
      double score,
      Map<String, Double> probabilities,
      double confidence,
      Map<String, Object> legend)
      implements Answer {}

  public record Usage(long inputTokens, long outputTokens) {}

  static Decision decode(JsonNode reply, Map<String, Question> questions) {
    JsonNode said = reply.path("answers");
    JsonNode calibrated = reply.path("calibrated");
    check(said.size() == questions.size(), "it does not answer exactly what was asked");
    check(reply.path("model").isTextual(), "it names no model");
    check(calibrated.isBoolean() || !reply.hasNonNull("calibrated"), "calibrated is no boolean");
    var answers = new LinkedHashMap<String, Answer>();
    questions.forEach((key, question) -> answers.put(key, answer(said.path(key), question)));
    JsonNode usage = reply.path("usage");
    return new Decision(
        reply.get("model").asText(),
        answers,
        new Usage(tokens(usage.path("input_tokens")), tokens(usage.path("output_tokens"))),
        calibrated.asBoolean(true));
  }

  private static Answer answer(JsonNode wire, Question question) {
    // The ADR's shapes have no type, so only a wrong one is a fault.
    check(wire.path("type").asText(question.type()).equals(question.type()), "a type is wrong");
    if (question instanceof Question.Choice asked) {
      return choice(wire, asked);
    } else if (question instanceof Question.Score asked) {
      return score(wire, asked);
    }
    return new Noul(number(wire.path("noul"), 1));
  }

  private static Choice choice(JsonNode wire, Question.Choice asked) {
    var shares = distribution(wire, asked.criteria().keySet());
    String choice = wire.path("choice").textValue();
    check(shares.containsKey(choice), "the choice was never offered");
    check(
        new Rounding(shares.values()).couldLead(shares.get(choice)),
        "the choice is not the likeliest");
    return new Choice(choice, shares, number(wire.path("confidence"), 1));
  }

  private static Score score(JsonNode wire, Question.Score asked) {
    var levels = IntStream.range(0, asked.criteria().size()).mapToObj(Integer::toString).toList();
    var shares = distribution(wire, levels);
    double score = number(wire.path("score"), levels.size() - 1);
    check(
        new Rounding(shares.values()).couldAverage(score),
        "the score disagrees with its probabilities");
    return new Score(score, shares, number(wire.path("confidence"), 1), legend(wire, levels));
  }

  /** Null if the reply has none. */
  private static Map<String, Object> legend(JsonNode wire, List<String> levels) {
    if (!wire.hasNonNull("legend")) {
      return null;
    }
    JsonNode said = wire.get("legend");
    boolean fits = said.size() == levels.size() && levels.stream().allMatch(said::has);
    check(
        said.isObject() && (fits || said.isEmpty()),
        "the legend is not of the levels that were offered");
    return Json.MAPPER.convertValue(said, new TypeReference<Map<String, Object>>() {});
  }

  private static Map<String, Double> distribution(JsonNode wire, Collection<String> names) {
    JsonNode said = wire.path("probabilities");
    check(said.size() == names.size(), "the probabilities are not of what was offered");
    var shares = new LinkedHashMap<String, Double>();
    names.forEach(name -> shares.put(name, number(said.path(name), 1)));
    check(new Rounding(shares.values()).couldSumToOne(), "the probabilities do not add up to 1");
    return shares;
  }

  private static double number(JsonNode wire, int highest) {
    double value = wire.doubleValue();
    check(wire.isNumber() && 0 <= value && value <= highest, "a number is absent or out of range");
    return value;
  }

  private static long tokens(JsonNode wire) {
    boolean whole = wire.isIntegralNumber() && wire.canConvertToLong();
    check(whole && wire.longValue() >= 0, "a token count is not a whole number");
    return wire.longValue();
  }

  private static void check(boolean holds, String fault) {
    if (!holds) {
      throw JevException.outage("invalid reply: " + fault);
    }
  }
}
