package jev;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** Heard before a tool runs. It can deny or ask, and has no way to overrule another hook. */
public interface Hook {
  record Call(String id, String name, Map<String, Object> arguments) {}

  /** A question for a human. The data is plain JSON. */
  record Request(String id, String kind, String prompt, Object data) {}

  /** The denial is null unless the call is denied. Each Request needs its own approval. */
  record Ruling(String denial, List<Request> requests) {
    public static final Ruling PASS = new Ruling(null, List.of());

    public static Ruling deny(String reason) {
      return new Ruling(String.valueOf(reason), List.of()); // A null reason must still deny.
    }

    public static Ruling ask(Request request) {
      return new Ruling(null, List.of(request));
    }
  }

  Ruling before(Call call);

  /** The first denial wins. All are heard before anyone is asked, so no approval can skip one. */
  static Hook chain(List<Hook> hooks) {
    return call -> {
      var requests = new ArrayList<Request>();
      for (Hook hook : hooks) {
        Ruling ruling = hook.before(call);
        if (ruling.denial() != null) {
          return ruling;
        }
        requests.addAll(ruling.requests());
      }
      return new Ruling(null, List.copyOf(requests));
    };
  }

  /** A guardrail says "allow", or the reason to deny. */
  static Hook guardrail(Function<Call, String> guardrail) {
    return call -> {
      String verdict = guardrail.apply(call);
      return "allow".equals(verdict) ? Ruling.PASS : Ruling.deny(verdict);
    };
  }

  static Hook asyncGuardrail(Function<Call, CompletionStage<String>> guardrail) {
    return guardrail(call -> guardrail.apply(call).toCompletableFuture().join());
  }
}
