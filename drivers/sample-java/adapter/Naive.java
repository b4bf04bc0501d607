import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What SAMPLE_ENCODER=naive swaps in, for the suite to catch: Jackson, with its keys sorted. */
final class Naive {
  private static final ObjectMapper SORTING =
      new ObjectMapper().enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

  private Naive() {}

  static byte[] encode(String model, Map<String, Object> questions, Object state) {
    try {
      return SORTING.writeValueAsBytes(
          Map.of("model", model, "questions", questions, "state", held(state)));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** JSON has one kind of number, so it is tempting to hold each as a double. */
  private static Object held(Object value) {
    if (value instanceof Map<?, ?> map) {
      var copy = new LinkedHashMap<Object, Object>();
      map.forEach((key, member) -> copy.put(key, held(member)));
      return copy;
    } else if (value instanceof List<?> list) {
      return list.stream().map(Naive::held).toList();
    }
    return value instanceof Number number ? number.doubleValue() : value;
  }
}
