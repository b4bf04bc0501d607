import { SystemOne, bands, judge, score } from "./jev/index.mjs";

const classifier = new SystemOne({
  baseUrl: process.env.JEV_URL,
  model: "jev-latest",
  apiKeyEnv: "TYPESAFE_API_KEY",
});
const risk = judge({
  on: (call) => call.command,
  ask: { risk: score("How risky is this?", ["none", "low", "high", "severe"]) },
  rule: bands(1.5, 2.5),
});
const verdict = await risk(classifier, { command: "rm -rf ./build", user: "kept private" });
console.log(verdict.kept[0]);
