package jev;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** Jackson reads. Writing is ours, since Jackson's escapes are not the canonical ones. */
final class Json {
  /** Not String's own order, which is UTF-16's and puts U+1F600 before U+FF5E. */
  static final Comparator<String> KEY_ORDER =
      Comparator.comparing(key -> key.getBytes(UTF_8), Arrays::compareUnsigned);

  static final ObjectMapper MAPPER =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /** The service takes a body of 64 levels, and the body itself is one. */
  private static final int MAX_DEPTH = 63;

  private final StringBuilder out = new StringBuilder();
  private final boolean sorted;

  private Json(boolean sorted) {
    this.sorted = sorted;
  }

  static JsonNode read(byte[] text) {
    try {
      return MAPPER.readTree(text);
    } catch (IOException e) {
      throw JevException.outage("the reply is not JSON"); // The cause would quote it.
    }
  }

  /** The canonical form: compact, with keys sorted at every depth. */
  static String canonical(Object value) {
    return new Json(true).write(value, 0).toString();
  }

  /** The same, with keys in the host's order. */
  static String inOrder(Object value) {
    return new Json(false).write(value, 0).toString();
  }

  private StringBuilder write(Object value, int depth) {
    if (depth == MAX_DEPTH && (value instanceof Map || value instanceof List)) {
      throw JevException.input("the data nests more than " + MAX_DEPTH + " levels");
    } else if (value instanceof String text) {
      return string(text);
    } else if (value instanceof Map<?, ?> map) {
      return object(map, depth + 1);
    } else if (value instanceof List<?> list) {
      return array(list, depth + 1);
    } else if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
      return out.append(number); // In its own type: as a double, 0 would be 0.0.
    } else if (value == null || value instanceof Boolean) {
      return out.append(value);
    }
    throw JevException.input("JSON cannot hold this " + value.getClass().getSimpleName());
  }

  private StringBuilder object(Map<?, ?> map, int depth) {
    var keys = new ArrayList<String>();
    for (Object key : map.keySet()) {
      if (!(key instanceof String name)) {
        throw JevException.input("a key is not a string");
      }
      keys.add(name);
    }
    if (sorted) {
      keys.sort(KEY_ORDER);
    }
    out.append('{');
    for (int at = 0; at < keys.size(); at++) {
      out.append(at == 0 ? "" : ",");
      string(keys.get(at)).append(':');
      write(map.get(keys.get(at)), depth);
    }
    return out.append('}');
  }

  private StringBuilder array(List<?> list, int depth) {
    out.append('[');
    for (int at = 0; at < list.size(); at++) {
      out.append(at == 0 ? "" : ",");
      write(list.get(at), depth);
    }
    return out.append(']');
  }

  private StringBuilder string(String text) {
    out.append('"');
    text.codePoints().forEach(this::character);
    return out.append('"');
  }

  private void character(int point) {
    int brief = "\"\\\b\f\n\r\t".indexOf(point);
    if (brief >= 0) {
      out.append('\\').append("\"\\bfnrt".charAt(brief));
    } else if (point < 0x20) {
      out.append("\\u00").append(HexFormat.of().toHexDigits((byte) point));
    } else if (Character.getType(point) == Character.SURROGATE) {
      throw JevException.input("a string holds a lone surrogate"); // getBytes would send "?".
    } else {
      out.appendCodePoint(point);
    }
  }
}
