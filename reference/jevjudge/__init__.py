"""Typed decisions from Jev: the reference Classifier and judge of ADR 0020.

A judge interprets inside a boundary; it is never the boundary.
"""

from jevjudge.agent import Agent
from jevjudge.backends.static import Corpus, Record
from jevjudge.batteries import AgentRouter, SkillRelevance, ToolGuard, Verified
from jevjudge.canonical import canonical_json
from jevjudge.chat import ChatClient, Completion
from jevjudge.classifier import Classifier, MetricEvent, create_classifier
from jevjudge.decision import ChoiceAnswer, Decision, NoulAnswer, ScoreAnswer, Usage
from jevjudge.decoding import decode_decision
from jevjudge.effects import Seam
from jevjudge.errors import (
    AgentError,
    AuthenticationError,
    ClassifierError,
    ClearanceWarning,
    ConfigurationError,
    DeadlineError,
    InvalidReplyError,
    InvalidRequestError,
    MissingRecordError,
    RejectedError,
    StatusError,
    TooLargeError,
    TransportError,
    UncalibratedError,
    UnfinishedReplyError,
)
from jevjudge.gateways import cloudflare, openrouter, vercel
from jevjudge.hooks import (
    Answer,
    Attempt,
    Request,
    Ruling,
    ToolCall,
    compose_before_llm,
    compose_before_tool,
)
from jevjudge.items import EachItem, OverItems, choice_over
from jevjudge.judge_files import load_judge
from jevjudge.judges import Judge, Route, judge, tree
from jevjudge.net.attempt import SharedTransport
from jevjudge.net.endpoint import ErrorInfo
from jevjudge.questions import Choice, Noul, Question, Score, question_from_wire, question_to_wire
from jevjudge.rules import Verdict, at_least, bands, one, top_k
from jevjudge.runs import Checkpoint, Halt, Run, checkpoint_of
from jevjudge.team import Overlap, alint_team, lint_team
from jevjudge.tools import Tool, ToolError, current_call

__version__ = "0.1.0"
__all__ = [
    "Agent",
    "AgentError",
    "AgentRouter",
    "Answer",
    "Attempt",
    "AuthenticationError",
    "ChatClient",
    "Checkpoint",
    "Choice",
    "ChoiceAnswer",
    "Classifier",
    "ClassifierError",
    "ClearanceWarning",
    "Completion",
    "ConfigurationError",
    "Corpus",
    "DeadlineError",
    "Decision",
    "EachItem",
    "ErrorInfo",
    "Halt",
    "InvalidReplyError",
    "InvalidRequestError",
    "Judge",
    "MetricEvent",
    "MissingRecordError",
    "Noul",
    "NoulAnswer",
    "OverItems",
    "Overlap",
    "Question",
    "Record",
    "RejectedError",
    "Request",
    "Route",
    "Ruling",
    "Run",
    "Score",
    "ScoreAnswer",
    "Seam",
    "SharedTransport",
    "SkillRelevance",
    "StatusError",
    "TooLargeError",
    "Tool",
    "ToolCall",
    "ToolError",
    "ToolGuard",
    "TransportError",
    "UncalibratedError",
    "UnfinishedReplyError",
    "Usage",
    "Verdict",
    "Verified",
    "alint_team",
    "at_least",
    "bands",
    "canonical_json",
    "checkpoint_of",
    "choice_over",
    "cloudflare",
    "compose_before_llm",
    "compose_before_tool",
    "create_classifier",
    "current_call",
    "decode_decision",
    "judge",
    "lint_team",
    "load_judge",
    "one",
    "openrouter",
    "question_from_wire",
    "question_to_wire",
    "top_k",
    "tree",
    "vercel",
]
