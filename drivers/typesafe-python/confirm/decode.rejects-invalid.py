import httpx2
import typesafe_sdk as sdk


def evaluate(answers):
    reply = httpx2.Response(200, json={"model": "m", "usage": {}, "answers": answers})
    client = sdk.TypeSafeClient(api_key="fake", transport=httpx2.MockTransport(lambda _: reply))
    return client.system_one("s", {"q": sdk.Noul(instructions="So?")}).answers


assert evaluate({"q": {"type": "noul", "noul": 1.5}})["q"].noul == 1.5
assert evaluate({}) == {}
