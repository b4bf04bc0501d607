import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The adapter for a Jev client. It only translates: it sorts, checks and retries nothing. */
public final class Adapter {
  private static final String UNFILLED =
      "fill in the places marked YOUR SDK in adapter/Adapter.java";

  public static void main(String[] args) throws IOException {
    Map<String, Pipe.Operation> operations =
        Map.of("hello", Adapter::hello, "evaluate", Adapter::evaluate);
    // YOUR SDK: the base class of its own errors, and the HTTP status that one holds, or 0.
    Pipe.serve(System.in, operations, Pipe.NoOwnError.class, error -> 0);
  }

  // YOUR SDK: name it. Claim "wire.requests" in place of "wire" if it has no retries or timeout.
  private static Object hello(JsonNode message) {
    return Map.of(
        "protocol", 1,
        "sdk", Map.of("name", "your-sdk", "version", "0.0.0"),
        "runtime", "Java " + Runtime.version(),
        "capabilities", List.of("wire", "scenarios", "reuse"),
        "lacks", Map.of("changeable-environment", "The JVM cannot change its own environment"));
  }

  // YOUR SDK: build its client, and return that type. The spec has "base_url" and "model", and may
  // have "timeout" (in seconds) and "retries".
  private static Object newClient(JsonNode spec, String apiKey) {
    throw new UnsupportedOperationException(UNFILLED);
  }

  private static Object evaluate(JsonNode message) {
    JsonNode spec = message.get("classifier");
    String apiKey = System.getenv(spec.get("api_key_env").asText());
    var client = Pipe.kept(spec.path("keep"), () -> newClient(spec, apiKey));
    Object state = Pipe.stateOf(message);
    // YOUR SDK: build its question types, from maps of "type", "instructions" and "criteria".
    var built = Pipe.map(message.get("questions"), question -> Pipe.map(question, Pipe::value));
    var questions = Pipe.owned(message, "questions", built);
    return Pipe.evaluating(
        message,
        new Object[] {state, questions},
        () -> {
          // YOUR SDK: call the client, and return its Decision in the shape of a System One reply.
          throw new UnsupportedOperationException(UNFILLED);
        });
  }
}
