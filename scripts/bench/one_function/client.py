"""As in the README: a new connection for each call."""

import httpx


def evaluate(options: dict, state: object, questions: dict) -> dict:
    reply = httpx.post(
        options["base_url"].rstrip("/") + "/systemone",
        headers={"Authorization": f"Bearer {options['api_key']}"},
        json={"model": options["model"], "state": state, "questions": questions},
    )
    return reply.raise_for_status().json()
