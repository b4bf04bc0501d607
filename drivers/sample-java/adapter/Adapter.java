import com.fasterxml.jackson.databind.JsonNode;
import java.io.FileInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import jev.Agent;
import jev.Chat;
import jev.Classifier;
import jev.Endpoint;
import jev.Guard;
import jev.Hook;
import jev.JevException;
import jev.Judge;
import jev.Question;
import jev.Rule;

/** The adapter for our Java sample. It only translates: it sorts, checks and retries nothing. */
public final class Adapter {
  // YOUR SDK: name it, and claim only what it has. Start with ["wire"].
  private static final String HELLO =
      """
      {"protocol": 1, "runtime": "Java %s",
       "sdk": {"name": "sample-java", "version": "0.1.0", "location": "%s"},
       "capabilities": ["wire", "structured", "canonical", "static", "rules", "host", "guard",
                        "scenarios", "reuse", "host.durable", "rules.hysteresis", "guard.on",
                        "guard.questions"],
       "lacks": {"changeable-environment": "The JVM cannot change its own environment",
                 "untyped-guardrails": "The compiler holds a guardrail to a String"},
       "compositions": [{"name": "list",
                         "description": "new Agent(host, tools, List.of(a, b)).run(prompt)",
                         "positions": ["first", "middle", "last"],
                         "verdicts": ["allow", "deny", "ask"],
                         "resume": true, "durable": true, "wider": true,
                         "dialect": "openai-chat", "streams": false}]}
      """;

  private static final boolean NAIVE = "naive".equals(System.getenv("SAMPLE_ENCODER"));

  private Adapter() {}

  /** Reads stdin, or the file that the build names for its warm-up. */
  public static void main(String[] args) throws IOException {
    Pipe.serve(
        args.length == 0 ? System.in : new FileInputStream(args[0]),
        Map.of(
            "hello", Adapter::hello,
            "evaluate", Adapter::evaluate,
            "judge", Adapter::judge,
            "guard", Adapter::guard,
            "agent", Adapter::agent),
        // YOUR SDK: the base class of its own errors, and where they keep the HTTP status.
        JevException.class,
        error -> error.status);
  }

  private static Object hello(JsonNode message) {
    String text = HELLO.formatted(Runtime.version(), Pipe.locationOf(Classifier.class));
    return Pipe.parse(text, JsonNode.class);
  }

  // YOUR SDK: build its question types.
  private static Question question(JsonNode encoded) {
    var fields = Pipe.map(encoded, field -> field);
    Object instructions = Pipe.value(fields.get("instructions"));
    JsonNode criteria = fields.get("criteria");
    return switch (Pipe.text(fields.get("type"))) {
      case "choice" -> new Question.Choice(instructions, Pipe.map(criteria, Pipe::value));
      case "score" -> new Question.Score(instructions, Pipe.list(criteria, Pipe::value));
      default ->
          new Question.Noul(
              instructions, criteria == null ? null : Pipe.map(criteria, Pipe::value));
    };
  }

  private static Map<String, Question> questions(JsonNode owner) {
    return Pipe.map(owner.get("questions"), Adapter::question);
  }

  private static Endpoint endpoint(JsonNode spec) {
    long millis = Math.round(spec.path("timeout").asDouble() * 1000);
    return new Endpoint(
        spec.get("base_url").asText(),
        spec.get("api_key_env").asText(),
        spec.has("timeout") ? Duration.ofMillis(millis) : Endpoint.DEFAULT_TIMEOUT,
        spec.path("retries").asInt(Endpoint.DEFAULT_RETRIES));
  }

  private static Classifier classifier(JsonNode owner) {
    return Pipe.kept(owner.at("/classifier/keep"), () -> newClassifier(owner.get("classifier")));
  }

  // YOUR SDK: pass on each option that the message has.
  private static Classifier newClassifier(JsonNode spec) {
    if (spec.path("style").asText().equals("static")) {
      return Classifier.replaying(Pipe.list(spec.get("records"), Adapter::recording));
    }
    Classifier.Encoder encoder = NAIVE ? Naive::encode : Classifier.Encoder.CANONICAL;
    return Classifier.systemOne(endpoint(spec), spec.get("model").asText(), encoder);
  }

  private static Classifier.Recording recording(JsonNode spec) {
    Object state = Pipe.value(spec.get("state"));
    return new Classifier.Recording(state, questions(spec), spec.get("response").asText());
  }

  // YOUR SDK: call it, and return its Decision in the shape of a System One reply.
  private static Object evaluate(JsonNode message) {
    Classifier client = classifier(message);
    Object state = Pipe.stateOf(message);
    var asked = Pipe.owned(message, "questions", questions(message));
    var decision =
        Pipe.evaluating(message, new Object[] {state, asked}, () -> client.evaluate(state, asked));
    Object read = Pipe.snapshot(decision);
    if (message.path("in_place").asBoolean()) {
      decision.answers().clear();
    }
    return read;
  }

  // YOUR SDK: build its judges, and return the Verdict.
  private static Object judge(JsonNode message) {
    var stages = message.get("judges").valueStream().map(Adapter::stage);
    Judge whole = Pipe.kept(message.path("keep"), () -> stages.reduce(Judge::tree).orElseThrow());
    var last = Pipe.kept(message.path("subject"), () -> new AtomicReference<Rule.Verdict>());
    var items = Pipe.list(message.get("items"), Adapter::item);
    last.set(whole.rule(classifier(message), Pipe.value(message.get("state")), items, last.get()));
    return last.get();
  }

  private static Judge.Item item(JsonNode spec) {
    return new Judge.Item(spec.get("name").asText(), spec.get("description").asText());
  }

  private static Judge stage(JsonNode spec) {
    String over = spec.path("choice_over").textValue();
    return Judge.of(
        state -> spec.has("on") ? Pipe.pick(state, spec.get("on")) : state,
        items -> over == null ? questions(spec) : Map.of("pick", Judge.choiceOver(over, items)),
        rule(spec.get("rule")));
  }

  private static Rule rule(JsonNode spec) {
    return switch (spec.get("kind").asText()) {
      case "one" -> Rule.one();
      case "top_k" -> Rule.topK(spec.get("k").asInt());
      case "at_least" -> Rule.atLeast(spec.get("threshold").asDouble());
      default -> bands(spec);
    };
  }

  private static Rule bands(JsonNode spec) {
    return new Rule.Bands(
            spec.get("ask_at").asDouble(),
            spec.get("deny_at").asDouble(),
            spec.path("hysteresis").asDouble(),
            spec.path("allow_uncalibrated").asBoolean())
        .expecting(Pipe.list(spec.path("expected"), JsonNode::asDouble), Pipe::warning);
  }

  private static Hook hook(JsonNode spec) {
    if (spec.get("kind").asText().equals("judge")) {
      return Pipe.kept(spec.path("keep"), () -> newGuard(spec));
    }
    return call -> ruling(Pipe.ruling(spec, call.name(), call.arguments()));
  }

  // YOUR SDK: build its three-band guard.
  private static Hook newGuard(JsonNode spec) {
    var levels = Pipe.list(spec.get("levels"), JsonNode::asText);
    var asked = new LinkedHashMap<String, Question>();
    asked.put("risk", new Question.Score("How risky is this call?", levels));
    for (String text : Pipe.list(spec.path("more_questions"), JsonNode::asText)) {
      asked.put(text, new Question.Score(text, levels));
    }
    UnaryOperator<Object> on =
        call -> Pipe.pick(((Map<?, ?>) call).get("arguments"), spec.get("on"));
    var judge = Judge.of(spec.has("on") ? on : call -> call, items -> asked, bands(spec));
    var guard = new Guard(judge, classifier(spec), spec.get("fail_closed").asBoolean());
    return spec.has("only") ? guard.only(Pipe.list(spec.get("only"), JsonNode::asText)) : guard;
  }

  // YOUR SDK: what a host's own hook returns.
  private static Hook.Ruling ruling(JsonNode ruling) {
    return switch (ruling.path("verdict").asText()) {
      case "deny" -> Hook.Ruling.deny(ruling.get("reason").asText());
      case "ask" ->
          Hook.Ruling.ask(Pipe.JSON.convertValue(ruling.get("request"), Hook.Request.class));
      default -> Hook.Ruling.PASS;
    };
  }

  private static Hook guardrail(JsonNode spec) {
    return spec.get("async").asBoolean()
        ? Hook.asyncGuardrail(
            call -> CompletableFuture.supplyAsync(() -> (String) Pipe.verdict(spec)))
        : Hook.guardrail(call -> (String) Pipe.verdict(spec));
  }

  private static Object guard(JsonNode message) {
    var call = Pipe.JSON.convertValue(message.get("call"), Hook.Call.class);
    Hook.Ruling ruling = hook(message.get("guard")).before(call);
    if (ruling.denial() != null) {
      return Map.of("verdict", "deny", "reason", ruling.denial());
    }
    return ruling.requests().isEmpty()
        ? Map.of("verdict", "allow")
        : Map.of("verdict", "ask", "request", ruling.requests().get(0));
  }

  private static Chat.Tool tool(JsonNode spec) {
    return new Chat.Tool(
        spec.get("name").asText(),
        spec.get("description").asText(),
        arguments -> Pipe.post(spec.get("url"), arguments));
  }

  // YOUR SDK: build its agent, with any built-in tools off.
  private static Agent newAgent(JsonNode message) {
    var hooks = new ArrayList<>(Pipe.list(message.get("hooks"), Adapter::hook));
    if (message.has("guardrail")) {
      hooks.add(0, guardrail(message.get("guardrail")));
    }
    List<Hook> wider =
        message.has("wider_hook") ? List.of(hook(message.get("wider_hook"))) : List.of();
    var chat = new Chat(endpoint(message.get("chat")), message.at("/chat/model").asText());
    var tools = Pipe.list(message.path("tools"), Adapter::tool);
    return new Agent(new Agent.Host(chat, wider), tools, hooks);
  }

  // YOUR SDK: run its own loop, resume it, and save a halt.
  private static Object agent(JsonNode message) {
    Agent agent = Pipe.kept(message.path("keep"), () -> newAgent(message));
    Function<Hook.Request, Agent.Answer> human =
        request -> Pipe.ask(message, List.of(request), Agent.Answer.class).get(0);
    String via = message.at("/human/via").asText();
    Agent.Run run = start(via.equals("wait_for") ? agent.waitingFor(human) : agent, message);
    while (run instanceof Agent.Pending pending) {
      Agent.Answer answer = via.equals("resume") ? human.apply(pending.request()) : null;
      if (answer == null) {
        return message.path("save").asBoolean()
            ? Map.of("status", "pending", "request", pending.request(), "saved", pending.save())
            : Map.of("status", "pending", "request", pending.request());
      }
      run = agent.resume(pending, answer);
    }
    return Map.of("status", "done", "text", ((Agent.Done) run).text());
  }

  private static Agent.Run start(Agent agent, JsonNode message) {
    if (!message.has("resume")) {
      return agent.run(message.get("prompt").asText());
    }
    var answer = Pipe.JSON.convertValue(message.at("/resume/answers/0"), Agent.Answer.class);
    return agent.resume(Agent.Pending.load(message.at("/resume/saved").asText()), answer);
  }
}
