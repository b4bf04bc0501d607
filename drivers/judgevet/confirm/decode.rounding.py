import httpx2
import judgevet as sdk

# 0.125 and 0.875, each rounded to two decimals.
answer = {"type": "choice", "choice": "b", "confidence": 0.75}
answer["probabilities"] = {"a": 0.13, "b": 0.88}
reply = {"model": "m", "usage": {"input_tokens": 1, "output_tokens": 0}, "answers": {"q": answer}}
server = httpx2.MockTransport(lambda _: httpx2.Response(200, json=reply))
client, refusal = sdk.HTTPSystemOneAdapter(api_key="fake", transport=server), ""
try:
    client.system_one("s", {"q": sdk.Choice(instructions="Which?", criteria={"a": "A", "b": "B"})})
except sdk.JevResponseError as error:
    refusal = str(error)
assert "invalid numeric value or distribution" in refusal, "a valid reply was refused"
