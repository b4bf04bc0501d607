using Jev;

var url = Environment.GetEnvironmentVariable("JEV_URL")!;
var classifier = new SystemOne(new Endpoint(url, "jev-latest", "TYPESAFE_API_KEY"));
var question = new Score("How risky is this?", ["none", "low", "high", "severe"]);
var risk = new Judge(
    On: call => ((Dictionary<string, string>)call!)["command"],
    Ask: _ => new Dictionary<string, Question> { ["risk"] = question },
    Rule: Rules.Bands(askAt: 1.5, denyAt: 2.5));
var call = new Dictionary<string, string> { ["command"] = "rm -rf ./build", ["user"] = "kept private" };
Console.WriteLine((await risk.DecideAsync(classifier, call)).Kept[0]);
