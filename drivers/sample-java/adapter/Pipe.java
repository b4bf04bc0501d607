import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The adapter protocol for any Java SDK. Nothing here needs changing. */
final class Pipe {
  static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .build();

  private static final List<Object> EVENTS = new ArrayList<>();

  private Pipe() {}

  /** Answers messages until the input ends. */
  static void serve(
      InputStream input, Map<String, Function<JsonNode, Object>> operations, Class<?> ownError)
      throws IOException {
    var replies = System.out;
    System.setOut(System.err);
    var lines = new BufferedReader(new InputStreamReader(input, UTF_8));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      JsonNode message = JSON.readTree(line);
      var operation = operations.get(message.get("op").asText());
      var reply =
          new LinkedHashMap<String, Object>(Map.of("id", message.get("id"), "events", EVENTS));
      EVENTS.clear();
      try {
        if (operation == null) {
          reply.put("error", Map.of("kind", "adapter", "message", "no such operation"));
        } else {
          reply.put("ok", operation.apply(message));
        }
      } catch (RuntimeException e) {
        reply.put("error", failure(ownError.isInstance(e) ? "sdk" : "stray", e));
      }
      replies.writeBytes(JSON.writeValueAsBytes(reply));
      replies.write('\n');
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

  static void warning(String text) {
    EVENTS.add(Map.of("event", "warning", "text", text));
  }

  /** Calls the mock, as a tool or a human does. */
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

  private static Object failure(String kind, Exception error) {
    var trace = new StringWriter();
    error.printStackTrace(new PrintWriter(trace));
    String type = error.getClass().getSimpleName();
    String message = String.valueOf(error.getMessage());
    return Map.of("kind", kind, "type", type, "message", message, "detail", trace.toString());
  }
}
