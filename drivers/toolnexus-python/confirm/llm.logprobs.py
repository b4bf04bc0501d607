import asyncio

import toolnexus as tn

sent = []
client = tn.create_in_process_client(
    model="m", generate=lambda request: sent.append(request["body"]) or {"content": "{}"}
)
asyncio.run(
    tn.create_classifier(style="llm", client=client).evaluate(
        "s", {"my-key": tn.NoulQuestion("So?")}
    )
)
assert "logprobs" not in sent[0]
