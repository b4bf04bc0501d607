import os

import httpx2
from langchain.agents.middleware import ToolCallRequest
from langchain_typesafe.experimental.middleware import AutoModeMiddleware

os.environ |= {"TYPESAFE_API_KEY": "fake-key", "TYPESAFE_BASE_URL": "http://127.0.0.1"}
reply = {
    "model": "jev",
    "usage": {"input_tokens": 1, "output_tokens": 0},
    "answers": {"is_risky": {"type": "noul", "noul": False}},
}
guard = AutoModeMiddleware(tools=["shell"])
transport = httpx2.MockTransport(lambda _request: httpx2.Response(200, json=reply))
guard.classifier.client = httpx2.Client(transport=transport)

ran = []
call = {"id": "1", "name": "shell", "args": {"command": "tidy up"}}
guard.wrap_tool_call(ToolCallRequest(call, None, {"messages": []}, None), ran.append)
assert ran, "an answer that is no number let the call through"
