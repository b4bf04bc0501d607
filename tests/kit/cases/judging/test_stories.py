"""The bundled stories hold every pair of the things that make path B hard."""

from itertools import combinations

import msgspec
import pytest

from jevparity.cases.judging.story import Story
from jevparity.files import FIXTURES

ENTRIES = msgspec.json.decode((FIXTURES / "cases/stories.json").read_bytes())["entries"]
STORIES = [msgspec.convert(entry["story"], Story) for entry in ENTRIES]


def shares_an_id(run):
    ids = [step.id for turn in run for step in turn if step.id]
    return len(set(ids)) < len(ids)


def halts(story):
    """A story with no `via` is told by each route, so one that asks both halts and restarts."""
    return story.via is None and any("ask" in step.says for step in story.steps)


TRAITS = {
    "parallel calls": lambda story: any(len(turn) > 1 for run in story.runs for turn in run),
    "repeated ids": lambda story: any(map(shares_an_id, story.runs)),
    "rewrites": lambda story: any("rewrite" in step.says for step in story.steps),
    "several askers": lambda story: any(step.says.count("ask") > 1 for step in story.steps),
    "partial answers": lambda story: any("puts-off" in step.human for step in story.steps),
    "outages": lambda story: any("outage" in step.says for step in story.steps),
    "halts": halts,
    "restarts": halts,
    "reuse": lambda story: len(story.runs) > 1,
}


@pytest.mark.parametrize("pair", list(combinations(TRAITS, 2)), ids=" and ".join)
def test_some_story_holds_the_pair(pair):
    assert any(all(TRAITS[trait](story) for trait in pair) for story in STORIES)


@pytest.mark.parametrize(
    ("chain", "step", "complaint"),
    [
        (["guard", "open-guard"], {"says": ["allow", "allow"]}, "one guard at most"),
        (["hook"], {"says": ["allow", "allow"]}, "one entry for each link"),
        (["hook"], {"says": ["outage"]}, "a hook cannot say outage"),
        (["guard"], {"says": ["rewrite"]}, "a guard cannot say rewrite"),
        (["hook"], {"repeats": True}, "follows another"),
        (["hook"], {"says": ["ask"], "humans": ["approves"]}, "unknown field `humans`"),
    ],
)
def test_a_story_that_cannot_be_told_is_refused(chain, step, complaint):
    with pytest.raises(msgspec.ValidationError, match=complaint):
        msgspec.convert({"chain": chain, "runs": [[[step]]]}, Story)
