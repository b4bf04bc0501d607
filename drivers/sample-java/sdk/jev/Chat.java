package jev;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** An OpenAI-style chat model. */
public record Chat(Endpoint endpoint, String model) {
  public record Tool(String name, String description, Function<Map<String, Object>, String> run) {}

  record Turn(JsonNode message, List<Hook.Call> calls) {}

  Turn complete(List<Object> messages, List<Tool> tools) {
    var body = Json.MAPPER.createObjectNode().put("model", model).putPOJO("messages", messages);
    for (Tool tool : tools) {
      var declared = body.withArrayProperty("tools").addObject().put("type", "function");
      var function = declared.putObject("function");
      function.put("name", tool.name()).put("description", tool.description());
      function.putObject("parameters").put("type", "object").putObject("properties");
    }
    JsonNode reply = endpoint.post("/chat/completions", body.toString().getBytes(UTF_8));
    JsonNode message = reply.at("/choices/0/message");
    if (!message.isObject()) {
      throw JevException.outage("the chat reply has no message");
    }
    var calls = new ArrayList<Hook.Call>();
    for (JsonNode call : message.path("tool_calls")) {
      String name = call.at("/function/name").asText();
      calls.add(new Hook.Call(call.path("id").asText(), name, arguments(call)));
    }
    return new Turn(message, calls);
  }

  /** Null unless they are a JSON object. The loop then tells the model, and runs nothing. */
  private static Map<String, Object> arguments(JsonNode call) {
    try {
      String text = call.at("/function/arguments").asText();
      return Json.MAPPER.readValue(text, new TypeReference<Map<String, Object>>() {});
    } catch (JsonProcessingException e) {
      return null;
    }
  }
}
