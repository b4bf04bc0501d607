"""An adapter with no SDK. It says the handshake that it is given, and refuses all else."""

import json
import os
import sys

if module := os.environ.get("IMPORTED_MODULE"):
    __import__(module)
for line in sys.stdin:
    message = json.loads(line)
    refusal = {"kind": "sdk", "type": "Refused", "message": "refused"}
    said = {"ok": json.loads(sys.argv[1])} if message["op"] == "hello" else {"error": refusal}
    print(json.dumps({"id": message["id"]} | said), flush=True)
