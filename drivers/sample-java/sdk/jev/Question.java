package jev;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The three things that a classifier can be asked. */
public sealed interface Question {
  String type();

  Object instructions();

  Object criteria();

  /** How true is a statement? The criteria describe "true" and "false", or are null. */
  record Noul(Object instructions, Map<String, ?> criteria) implements Question {
    @Override
    public String type() {
      return "noul";
    }
  }

  /** Which option fits? The criteria map each name to its description, or to null. */
  record Choice(Object instructions, Map<String, ?> criteria) implements Question {
    public Choice {
      if (criteria.isEmpty()) {
        throw JevException.input("a choice needs at least one option");
      }
    }

    @Override
    public String type() {
      return "choice";
    }
  }

  /** Where on a rubric? The criteria describe its levels, numbered from 0. */
  record Score(Object instructions, List<?> criteria) implements Question {
    @Override
    public String type() {
      return "score";
    }
  }

  default Map<String, Object> toWire() {
    var wire = new LinkedHashMap<String, Object>();
    wire.put("type", type());
    wire.put("instructions", instructions());
    if (criteria() != null) {
      wire.put("criteria", criteria());
    }
    return wire;
  }
}
