"""Every public call of both official SDKs, unchanged, against the mock on a real socket."""

import asyncio
import base64
import io
import json
import subprocess
from pathlib import Path

import PIL.Image
import pydantic
import pytest
import typesafe_sdk as sdk

from jevparity.mock.scripts import script_from
from jevparity.mock.service import Service
from jevparity.mock.standalone import Standalone
from jevparity.ports.build import build_folder
from jevparity.ports.config import load_port
from jevparity.ports.toolchains import find
from tests.support import need_port

PICTURE = PIL.Image.new("RGB", (8, 8))
QUESTIONS = {
    "late": sdk.Noul(criteria={"true": "It is late."}),
    "team": sdk.Choice(criteria={"billing": None, "sales": {"does": "sell"}}),
    "risk": sdk.Score(instructions=["How risky?"], criteria=["none", {"means": "severe"}]),
    "dog": sdk.Box(instructions="The dog"),
}


@pytest.fixture
def mock():
    return Standalone(Service("fake-key"))


@pytest.fixture
def options(mock, serve):
    return {"api_key": "fake-key", "base_url": serve(mock)}


@pytest.fixture
def client(options):
    with sdk.TypeSafeClient(**options) as client:
        yield client


@pytest.mark.parametrize("state", ["short", {"log": ["long enough to be compressed"] * 99}])
def test_python_gets_every_kind_of_answer_with_its_metadata(client, state):
    result = client.system_one(state, QUESTIONS, model="jev-preview")
    assert [*result.nouls, *result.choices, *result.scores, *result.boxes] == list(QUESTIONS)
    assert result.scores["risk"].legend[1] == {"means": "severe"}
    box = result.boxes["dog"].box
    assert 0 <= box.top < box.bottom <= 1 and 0 <= box.left < box.right <= 1
    models = client.models.list()
    assert models.models[0].name == "jev-latest"
    assert result.request_id != models.request_id
    assert (result.raw_http_response.status_code, result.usage.input_tokens > 0) == (200, True)


def test_python_sends_an_image_in_every_way(client, tmp_path):
    saved = io.BytesIO()
    PICTURE.save(saved, "png")
    png = saved.getvalue() + bytes(2000)
    (tmp_path / "a.png").write_bytes(png)
    same = [
        sdk.Image(png),
        sdk.Image(tmp_path / "a.png"),
        sdk.Image.from_base64(base64.b64encode(png)),
    ]
    results = [client.system_one(image, QUESTIONS) for image in same]
    results.append(client.system_one("<photo>", QUESTIONS, assets={"<photo>": same[0]}))
    with client.attach_assets(same[0]):
        results.append(client.system_one(f"{same[0]}", QUESTIONS))
    assert all(result.answers == results[0].answers for result in results)
    jpeg = sdk.Image.from_pil(PICTURE)
    assert client.system_one(jpeg, QUESTIONS).answers != results[0].answers
    score = client.system_one("s", {"like": sdk.Score(criteria=[jpeg, same[0]])}).scores["like"]
    assert score.legend == {0: str(jpeg), 1: str(same[0])}
    with pytest.raises(sdk.TypeSafeBadRequestError, match="neither a PNG nor a JPEG"):
        client.system_one(sdk.Image(b"GIF89a"), QUESTIONS)


def test_python_works_async_and_with_a_model_of_its_own(options):
    class Reply(sdk.SystemOneResponse):
        late: sdk.NoulAnswer

    class Plain(pydantic.BaseModel):
        model: str

    async def calls():
        async with sdk.AsyncTypeSafeClient(**options) as client:
            reply = await client.system_one(
                sdk.Image.from_pil(PICTURE), QUESTIONS, response_model=Reply
            )
            plain = await client.system_one("s", QUESTIONS, response_model=Plain)
            return reply.late.type, plain.model, (await client.models.list()).models[0].name

    assert asyncio.run(calls()) == ("noul", "jev-mock", "jev-latest")


def test_python_raises_each_error_and_retries(client, mock):
    def call(**options):
        return client.system_one("1" * 40_000, QUESTIONS, **options)

    long_context = {"TypeSafe-Danger-Zone-Long-Context": "true"}
    with pytest.raises(sdk.TypeSafeBadRequestError, match=r"32000 tokens.*request_id=mock-"):
        call()
    with pytest.raises(sdk.TypeSafeBadRequestError, match="unknown top-level field 'seed'"):
        call(extra_body={"seed": 1})
    with pytest.raises(sdk.TypeSafeUnprocessableEntityError, match="state: must be"):
        call(extra_body={"state": 1})
    mock.follow(
        script_from([{"status": s, "headers": {"retry-after-ms": "1"}} for s in (429, 529)])
    )
    assert call(extra_headers=long_context).usage.input_tokens > 40_000
    mock.service.key = "another"
    with pytest.raises(sdk.TypeSafeAuthenticationError):
        client.models.list()


@pytest.mark.slow
def test_javascript_works_in_full(options):
    need_port("typesafe-js")
    built = build_folder(load_port("typesafe-js"))
    if not (built / ".built").exists():
        pytest.skip("typesafe-js is not installed: run `jevparity build typesafe-js`")
    program = (Path(__file__).parent / "official_sdk.cjs").read_text("utf-8")
    printed = subprocess.check_output([find("node"), "-e", program, options["base_url"]], cwd=built)
    assert json.loads(printed) == "every call worked"
