import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/**
 * The adapter protocol for any Java SDK. Nothing here needs changing.
 *
 * <p>{@code serve} reads the messages and calls the adapter's operations. It keeps objects between
 * messages, overlaps the messages that are sent together, and reports each error.
 */
final class Pipe {
  static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
          .build();

  /** What the host's callbacks have received for the message in hand. */
  private static final List<Object> EVENTS = Collections.synchronizedList(new ArrayList<>());

  /** Emptied when the next scenario starts. */
  private static final Map<String, Object> MEMORY = new HashMap<>();

  interface Operation {
    Object apply(JsonNode message) throws Exception;
  }

  /** Thrown on purpose, where the kit tells one of the host's own functions to fail. */
  static final class HostFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    HostFailure(String what) {
      super(what + " failed");
    }
  }

  /** Throw this if the SDK's types cannot hold an awkward input. */
  static final class Unrepresentable extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unrepresentable(String reason) {
      super(reason);
    }
  }

  /** Never thrown: it stands in for an SDK that has no error class of its own. */
  abstract static class NoOwnError extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private Pipe() {}

  /**
   * Answers messages until the input ends. {@code ownError} is the base class of the SDK's errors,
   * and {@code statusOf} reads the HTTP status from one, or gives 0.
   */
  static <E extends Throwable> void serve(
      InputStream input,
      Map<String, Operation> operations,
      Class<E> ownError,
      ToIntFunction<E> statusOf)
      throws IOException {
    var replies = System.out;
    System.setOut(System.err);
    var server = new Server<>(operations, ownError, statusOf);
    var lines = new BufferedReader(new InputStreamReader(input, UTF_8));
    String scenario = "";
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      JsonNode message = JSON.readTree(line);
      if (!message.path("scenario").asText().equals(scenario)) {
        scenario = message.path("scenario").asText();
        MEMORY.clear();
      }
      EVENTS.clear();
      var reply = new LinkedHashMap<>(server.endingOf(message));
      reply.put("id", message.get("id"));
      reply.put("events", EVENTS.toArray());
      replies.writeBytes(JSON.writeValueAsBytes(reply));
      replies.write('\n');
    }
  }

  /** Builds an object once for each name in a scenario. With a missing name, builds a new one. */
  @SuppressWarnings("unchecked")
  static <T> T kept(JsonNode name, Callable<T> build) {
    if (!name.isTextual()) {
      return call(build);
    }
    synchronized (MEMORY) {
      // Not computeIfAbsent, since one kept object may be built from another.
      if (!MEMORY.containsKey(name.asText())) {
        MEMORY.put(name.asText(), call(build));
      }
      return (T) MEMORY.get(name.asText());
    }
  }

  /** The map that the last call had under this name, refilled, if the message asks that. */
  static <K, V> Map<K, V> owned(JsonNode message, String name, Map<K, V> given) {
    if (!message.path("in_place").asBoolean()) {
      return given;
    }
    Map<K, V> container = kept(TextNode.valueOf("the host's " + name), LinkedHashMap::new);
    container.clear();
    container.putAll(given);
    return container;
  }

  /** The state to evaluate. */
  static Object stateOf(JsonNode message) {
    Object state = value(message.get("state"));
    return state instanceof Map<?, ?> members ? owned(message, "state", members) : state;
  }

  /** Writes a result now, so that no later change to it shows. */
  static RawValue snapshot(Object result) {
    return new RawValue(call(() -> JSON.writeValueAsString(result)));
  }

  /** Makes the call, and tells the kit if a kept classifier alters the inputs. */
  static <T> T evaluating(JsonNode message, Object[] inputs, Callable<T> evaluate) {
    if (!message.get("classifier").has("keep")) {
      return call(evaluate);
    }
    String before = Arrays.deepToString(inputs);
    try {
      return call(evaluate);
    } finally {
      if (!Arrays.deepToString(inputs).equals(before)) {
        emit(Map.of("event", "inputs-changed"));
      }
    }
  }

  /** Host data, from the protocol's form. */
  static Object value(JsonNode encoded) {
    if (encoded.isArray()) {
      return list(encoded, Pipe::value);
    } else if (encoded.has("map")) {
      return map(encoded, Pipe::value);
    } else if (encoded.has("int")) {
      return Long.valueOf(encoded.get("int").asText());
    } else if (encoded.has("float")) {
      return Double.valueOf(encoded.get("float").asText());
    }
    return encoded.isBoolean() ? encoded.booleanValue() : text(encoded);
  }

  static String text(JsonNode encoded) {
    if (encoded.has("utf16")) {
      return String.join("", list(encoded.get("utf16"), unit -> Character.toString(unit.asInt())));
    }
    return (encoded.has("symbol") ? encoded.get("symbol") : encoded).textValue();
  }

  static <T> Map<String, T> map(JsonNode encoded, Function<JsonNode, T> member) {
    var map = new LinkedHashMap<String, T>();
    encoded.get("map").forEach(pair -> map.put(text(pair.get(0)), member.apply(pair.get(1))));
    return map;
  }

  static <T> List<T> list(JsonNode array, Function<JsonNode, T> element) {
    return array.valueStream().map(element).toList();
  }

  /** These members of a map, as an {@code on} gives them. */
  static Map<String, Object> pick(Object whole, JsonNode keys) {
    var members = (Map<?, ?>) whole;
    var part = new LinkedHashMap<String, Object>();
    for (String key : list(keys, JsonNode::asText)) {
      if (members.containsKey(key)) {
        part.put(key, members.get(key));
      }
    }
    return part;
  }

  /** Tells the kit what one of the host's callbacks received. */
  static void emit(Map<String, ?> event) {
    EVENTS.add(event);
  }

  static void warning(String text) {
    emit(Map.of("event", "warning", "text", text));
  }

  /** What a host's own hook says of a call: a verdict, with a reason, request or arguments. */
  static JsonNode ruling(JsonNode hook, String name, Object arguments) {
    JsonNode said = JSON.createObjectNode().put("verdict", "allow");
    if (hook.has("url")) {
      var call = JSON.createObjectNode().put("name", name).putPOJO("arguments", arguments);
      said = parse(post(hook.get("url"), call), JsonNode.class);
    } else if (arguments instanceof Map<?, ?> members
        && members.get("command") instanceof String command
        && hook.get("rulings").has(command)) {
      said = hook.get("rulings").get(command);
    }
    if (said.get("verdict").asText().equals("throw")) {
      throw new HostFailure("the host's hook");
    }
    return said;
  }

  /** What a guardrail returns. */
  static Object verdict(JsonNode guardrail) {
    if (guardrail.path("throws").asBoolean()) {
      throw new HostFailure("the host's guardrail");
    }
    return value(guardrail.get("returns"));
  }

  /** The human's Answer to each Request, or null where there is none. */
  static <T> List<T> ask(JsonNode message, List<?> requests, Class<T> answerType) {
    JsonNode answers = parse(post(message.at("/human/url"), requests), JsonNode.class);
    if (!answers.isArray()) {
      throw new HostFailure("the human's channel");
    }
    return list(answers, answer -> JSON.convertValue(answer, answerType));
  }

  /** The jar or folder that a class was loaded from. */
  static String locationOf(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation().toString();
  }

  /** Calls the mock, as a tool does. */
  static String post(JsonNode url, Object payload) {
    try {
      var connection = URI.create(url.asText()).toURL().openConnection();
      connection.setDoOutput(true);
      JSON.writeValue(connection.getOutputStream(), payload);
      try (var reply = connection.getInputStream()) {
        return new String(reply.readAllBytes(), UTF_8);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static <T> T parse(String text, Class<T> type) {
    try {
      return JSON.readValue(text, type);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static <T> T call(Callable<T> work) {
    try {
      return work.call();
    } catch (Exception e) {
      throw new CompletionException(e); // The Server reports the cause.
    }
  }

  private record Server<E extends Throwable>(
      Map<String, Operation> operations, Class<E> ownError, ToIntFunction<E> statusOf) {
    Map<String, Object> endingOf(JsonNode message) {
      String op = message.get("op").asText();
      try {
        Operation operation = op.equals("together") ? this::together : operations.get(op);
        if (operation == null) {
          throw new UnsupportedOperationException("this adapter has no operation " + op);
        }
        // Written here, so that a result which JSON cannot hold ends only this operation.
        return Map.of("ok", snapshot(operation.apply(message)));
      } catch (Throwable e) {
        return Map.of("error", described(unwrapped(e)));
      }
    }

    private Object together(JsonNode message) {
      Executor ownThread = work -> new Thread(work).start();
      var running =
          list(
              message.get("messages"),
              each -> CompletableFuture.supplyAsync(() -> endingOf(each), ownThread));
      return Map.of("replies", running.stream().map(CompletableFuture::join).toList());
    }

    private Object described(Throwable error) {
      var trace = new StringWriter();
      error.printStackTrace(new PrintWriter(trace));
      int status = ownError.isInstance(error) ? statusOf.applyAsInt(ownError.cast(error)) : 0;
      return JSON.createObjectNode()
          .put("kind", kindOf(error))
          .put("type", error.getClass().getSimpleName())
          .put("message", String.valueOf(error.getMessage()))
          .put("detail", trace.toString())
          .put("status", status == 0 ? null : status);
    }

    private String kindOf(Throwable error) {
      if (error instanceof Unrepresentable) {
        return "unrepresentable";
      } else if (ownError.isInstance(error)) {
        return "sdk";
      }
      return startedInAdapter(error) && !(error instanceof HostFailure) ? "adapter" : "stray";
    }

    private static Throwable unwrapped(Throwable error) {
      boolean wraps = error instanceof CompletionException || error instanceof ExecutionException;
      return wraps && error.getCause() != null ? unwrapped(error.getCause()) : error;
    }

    /** Looks past the JDK and Jackson, to their caller. Only the adapter has no package. */
    private static boolean startedInAdapter(Throwable error) {
      return Arrays.stream(error.getStackTrace())
          .map(StackTraceElement::getClassName)
          .filter(name -> !name.matches("(java|jdk|sun|com\\.fasterxml)\\..*"))
          .limit(1)
          .anyMatch(name -> !name.contains("."));
    }
  }
}
