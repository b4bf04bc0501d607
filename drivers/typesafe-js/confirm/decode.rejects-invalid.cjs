const assert = require("node:assert");
const { TypeSafeClient, noul } = require("@typesafe-ai/sdk");

const evaluate = (body) =>
  new TypeSafeClient({ apiKey: "fake", fetch: async () => new Response(body) }).systemOne({
    state: "s",
    questions: { q: noul("So?") },
  });
evaluate('{"answers":{"q":{"noul":1.5}}}').then((got) => assert.equal(got.answers.q.noul, 1.5));
evaluate("<html>Sign in</html>").then((got) => assert.equal(got, "<html>Sign in</html>"));
