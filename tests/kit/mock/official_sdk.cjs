// Every public call of @typesafe-ai/sdk, against the mock at the origin given.
const assert = require("node:assert/strict");
const sdk = require("@typesafe-ai/sdk");

const baseURL = process.argv[1];
const client = new sdk.TypeSafeClient({ apiKey: "fake-key", baseURL });
const png = Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), Buffer.alloc(2000)]);
const questions = {
  late: sdk.noul(null, { true: "It is late." }),
  team: sdk.choice(null, { billing: null, sales: { does: "sell" } }),
  risk: sdk.score("How risky?", ["none", { means: "severe" }]),
  dog: sdk.box(),
};
const ask = (state, more, options) =>
  client.systemOne({ state, questions, model: "jev-preview", ...more }, options);

async function main() {
  const { data, requestId } = await ask("long enough to be compressed ".repeat(99)).withResponse();
  const types = Object.values(data.answers).map((answer) => answer.type);
  assert.deepEqual(types, ["noul", "choice", "score", "box"]);
  assert.match(requestId, /^mock-/);
  assert.equal((await ask("short").asResponse()).status, 200);
  assert.equal(await client.models.list().map((models) => models[0].name), "jev-latest");

  const photo = sdk.image(png);
  const results = await Promise.all([
    ask(photo),
    ask(sdk.image(new Blob([png]))),
    ask(sdk.Image.fromBase64(png.toString("base64"))),
    ask(sdk.withAssets`${photo}`),
    ask(sdk.withAssets.join([photo])),
    ask("<photo>", { assets: { "<photo>": photo } }),
  ]);
  for (const result of results) assert.deepEqual(result.answers, results[0].answers);

  const long = "1".repeat(40000);
  await ask(long, {}, { headers: { "TypeSafe-Danger-Zone-Long-Context": "true" } });
  await assert.rejects(ask(long), sdk.BadRequestError);
  await assert.rejects(ask(sdk.image(Buffer.from("GIF89a"))), sdk.BadRequestError);
  await assert.rejects(ask("s", { model: "unknown" }), sdk.BadRequestError);
  const stranger = new sdk.TypeSafeClient({ apiKey: "wrong", baseURL });
  await assert.rejects(stranger.models.list(), sdk.AuthenticationError);
  console.log(JSON.stringify("every call worked"));
}

main();
