export async function evaluate({ base_url, api_key, model }, state, questions) {
  const reply = await fetch(`${base_url.replace(/\/$/, "")}/systemone`, {
    method: "POST",
    headers: { authorization: `Bearer ${api_key}`, "content-type": "application/json" },
    body: JSON.stringify({ model, state, questions }),
  });
  return reply.json();
}
