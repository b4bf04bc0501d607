package jev;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Answers questions about a state: a String, or a Map or List of JSON values. */
public interface Classifier {
  Decision evaluate(Object state, Map<String, Question> questions);

  /** Writes the body of a request. */
  interface Encoder {
    /** Model and questions are canonical. The state keeps the host's order. */
    Encoder CANONICAL =
        (model, questions, state) ->
            "{\"model\":%s,\"questions\":%s,\"state\":%s}"
                .formatted(Json.canonical(model), Json.canonical(questions), Json.inOrder(state))
                .getBytes(UTF_8);

    byte[] encode(String model, Map<String, Object> questions, Object state);
  }

  /** A request, and the JSON text of its reply. */
  record Recording(Object state, Map<String, Question> questions, String response) {}

  static Classifier systemOne(Endpoint endpoint, String model, Encoder encoder) {
    return (state, questions) -> {
      byte[] body = encoder.encode(model, toWire(questions), state);
      return Decision.decode(endpoint.post("/systemone", body), questions);
    };
  }

  /** The static backend. A miss is an error, never a live call. */
  static Classifier replaying(List<Recording> recordings) {
    var replies = new HashMap<String, String>();
    recordings.forEach(r -> replies.put(lookupKey(r.state(), r.questions()), r.response()));
    return (state, questions) -> {
      String reply = replies.get(lookupKey(state, questions));
      if (reply == null) {
        throw JevException.refused("nothing is recorded for this state and these questions");
      }
      return Decision.decode(Json.read(reply.getBytes(UTF_8)), questions);
    };
  }

  private static String lookupKey(Object state, Map<String, Question> questions) {
    return Json.canonical(toWire(questions)) + Json.canonical(state);
  }

  private static Map<String, Object> toWire(Map<String, Question> questions) {
    if (questions.isEmpty()) {
      throw JevException.input("there are no questions");
    }
    var wire = new LinkedHashMap<String, Object>();
    questions.forEach((key, question) -> wire.put(key, question.toWire()));
    return wire;
  }
}
