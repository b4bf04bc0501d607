package jev;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import jev.Hook.Call;
import jev.Hook.Request;

/** A loop over a chat model and its tools, which a hook can suspend (path B). */
public record Agent(
    Host host, List<Chat.Tool> tools, List<Hook> hooks, Function<Request, Answer> waitFor) {
  private static final int MAX_TURNS = 20;

  /** With nobody to wait for, a Request halts the run. */
  public Agent(Host host, List<Chat.Tool> tools, List<Hook> hooks) {
    this(host, tools, hooks, null);
  }

  /** What agents share. An agent's hooks are heard after these, never in their place. */
  public record Host(Chat chat, List<Hook> hooks) {}

  public record Answer(String id, boolean ok) {}

  public sealed interface Run {}

  public record Done(String text) implements Run {}

  /** Halted before the first of its calls. It holds that call, so an Answer can free no other. */
  public record Pending(Progress progress, List<Request> requests) implements Run {
    public Request request() {
      return requests.get(0);
    }

    /** Text that {@code load} can read in any process. Keep it where only the host can write. */
    public String save() {
      return Json.MAPPER.valueToTree(this).toString();
    }

    public static Pending load(String saved) {
      try {
        return Json.MAPPER.readValue(saved, Pending.class);
      } catch (JsonProcessingException e) {
        throw JevException.input("this text is not a saved halt");
      }
    }
  }

  /** The talk so far, and the calls that have no result yet. */
  public record Progress(List<Object> messages, List<Call> calls, int turns) {
    Progress told(Chat.Turn turn) {
      return new Progress(with(turn.message()), turn.calls(), turns + 1);
    }

    Progress closed(String result) {
      var message = Map.of("role", "tool", "tool_call_id", calls.get(0).id(), "content", result);
      return new Progress(with(message), calls.subList(1, calls.size()), turns);
    }

    private List<Object> with(Object message) {
      return Stream.concat(messages.stream(), Stream.of(message)).toList();
    }
  }

  /** This agent, with each Request answered inline. */
  public Agent waitingFor(Function<Request, Answer> human) {
    return new Agent(host, tools, hooks, human);
  }

  /** Works until the model is done, or a hook asks. */
  public Run run(String prompt) {
    var start = new Progress(List.of(Map.of("role", "user", "content", prompt)), List.of(), 0);
    return waiting(loop(start));
  }

  public Run resume(Pending pending, Answer answer) {
    return waiting(answered(pending, answer));
  }

  private Run waiting(Run run) {
    while (waitFor != null && run instanceof Pending pending) {
      run = answered(pending, waitFor.apply(pending.request()));
    }
    return run;
  }

  private Run answered(Pending pending, Answer answer) {
    if (answer == null || !pending.request().id().equals(answer.id())) {
      throw JevException.input("this is not an Answer to the pending Request");
    }
    Progress progress = pending.progress();
    if (!answer.ok()) {
      return loop(progress.closed("error: a human declined this call"));
    }
    var left = pending.requests().subList(1, pending.requests().size());
    return left.isEmpty() ? loop(runTool(progress)) : new Pending(progress, left);
  }

  private Run loop(Progress progress) {
    var all = new ArrayList<>(host.hooks());
    all.addAll(hooks);
    while (true) {
      while (!progress.calls().isEmpty()) {
        Call call = progress.calls().get(0);
        Hook.Ruling ruling =
            call.arguments() == null
                ? Hook.Ruling.deny("the arguments are not a JSON object")
                : Hook.chain(all).before(call);
        if (ruling.denial() != null) {
          progress = progress.closed("error: denied: " + ruling.denial());
        } else if (ruling.requests().isEmpty()) {
          progress = runTool(progress);
        } else {
          return new Pending(progress, ruling.requests());
        }
      }
      if (progress.turns() == MAX_TURNS) {
        throw JevException.refused("the model was not done after " + MAX_TURNS + " turns");
      }
      Chat.Turn turn = host.chat().complete(progress.messages(), tools);
      if (turn.calls().isEmpty()) {
        return new Done(turn.message().path("content").asText(""));
      }
      progress = progress.told(turn);
    }
  }

  private Progress runTool(Progress progress) {
    Call call = progress.calls().get(0);
    for (Chat.Tool tool : tools) {
      if (tool.name().equals(call.name())) {
        return progress.closed(tool.run().apply(call.arguments()));
      }
    }
    return progress.closed("error: no such tool");
  }
}
