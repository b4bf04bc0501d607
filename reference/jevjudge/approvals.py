"""An approval releases one call, with the arguments that were shown, for one hook, once."""

import json
from dataclasses import dataclass

from jevjudge.arguments import as_json
from jevjudge.errors import AgentError
from jevjudge.hooks import Answer, Place, Request, Ruling, ToolCall, showing
from jevjudge.runs import Progress

_started: dict[str, object] = {}
"""The key of each tool run that this process has started from a halt or a checkpoint."""


@dataclass(frozen=True, slots=True)
class Unanswered:
    """A Request, and the text by which its approval is known when the hooks are heard again."""

    request: Request
    question: str


def unanswered(ruling: Ruling, call: ToolCall, progress: Progress) -> list[Unanswered]:
    """What a human must still approve before the call in hand runs."""
    unspent, found = list(progress.approved), []
    for place, request in ruling.asked():
        question = _question(request, call, place)
        if given := next((text for text in unspent if _covers(text, question)), None):
            unspent.remove(given)
        else:
            found.append(Unanswered(request, question))
    if not found and _answer_is_owed(call, progress):
        request = showing(Request(f"Approve this call to {call.name}?"), call.arguments)
        return [Unanswered(request, _question(request, call, ()))]
    return found


def _question(request: Request, call: ToolCall, place: Place) -> str:
    # Not the id or the data, which a hook may make afresh each time that it is heard.
    return json.dumps([request.kind, request.prompt, json.loads(as_json(call.arguments)), place])


def _covers(approved: str, question: str) -> bool:
    """A halt of format 1 did not record the hook's place."""
    return approved in (question, json.dumps(json.loads(question)[:3]))


def _answer_is_owed(call: ToolCall, progress: Progress) -> bool:
    """Once a human is asked, the call needs a yes to its arguments, even if no hook asks again."""
    approved_arguments = [as_json(json.loads(question)[2]) for question in progress.approved]
    changed = bool(approved_arguments) and as_json(call.arguments) not in approved_arguments
    return changed or bool(progress.awaited)


def record_answer(answer: object, request: Request, progress: Progress) -> bool:
    """Whether the awaited question was approved. A decline settles the call for good."""
    if not _approves(answer, request):
        progress.close_call("error: a human declined this call")
        return False
    progress.approved.append(progress.awaited)
    progress.awaited = ""
    return True


def _approves(answer: object, request: Request) -> bool:
    if not isinstance(answer, Answer) or answer.id != request.id:
        raise AgentError(f"this is not an Answer to Request {request.id!r}")
    return answer.ok is True


def claim_run(progress: Progress) -> None:
    """Take the one run that the call in hand may have in this process, or raise."""
    # `setdefault` is atomic, so of any number of threads exactly one finds its own claim.
    claim = object()
    if _started.setdefault(progress.calls[0]["key"], claim) is not claim:
        refuse_repeat(progress)


def refuse_repeat(progress: Progress) -> None:
    """Raise if another resume of the same point has started the call in hand."""
    call = progress.calls[0]
    if call["key"] in _started:
        progress.close_call("error: this call has run already, and its result is not known here")
        raise AgentError(
            f"the call to {call['name']!r} with key {call['key']} has run already in this process. "
            "If that run failed, resume the checkpoint of its error"
        )
