const assert = require("node:assert");
const { TypeSafeClient, noul } = require("@typesafe-ai/sdk");

let sent;
const fetch = async (_url, request) => ((sent = request.body), Response.json({}));
new TypeSafeClient({ apiKey: "fake", fetch })
  .systemOne({ state: [NaN], questions: { q: noul("\ud800") } })
  .then(() => {
    assert(sent.includes('["NaN"]'), "NaN was sent as a string");
    assert(sent.includes("\\ud800"), "the lone surrogate was sent");
  });
