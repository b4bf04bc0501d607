import java.util.List;
import java.util.Map;
import jev.Classifier;
import jev.Endpoint;
import jev.Judge;
import jev.Question;
import jev.Rule;

class Recipe {
  public static void main(String[] arguments) {
    var endpoint =
        new Endpoint(System.getenv("JEV_URL"), "TYPESAFE_API_KEY", Endpoint.DEFAULT_TIMEOUT, 2);
    var classifier = Classifier.systemOne(endpoint, "jev-latest", Classifier.Encoder.CANONICAL);
    var levels = List.of("none", "low", "high", "severe");
    var risk =
        Judge.of(
            call -> ((Map<?, ?>) call).get("command"),
            items -> Map.of("risk", new Question.Score("How risky is this?", levels)),
            new Rule.Bands(1.5, 2.5, 0, false));
    var call = Map.of("command", "rm -rf ./build", "user", "kept private");
    System.out.println(risk.rule(classifier, call, List.of(), null).kept().get(0));
  }
}
