"""Other designs that the contract allows. Each must pass."""

from .edits import Edit, Patch, before

_HEADERS = '"user-agent": "jevjudge"'
_REQUEST = "request = httpx.Request("


def _change(module: str, old: str, new: str) -> Patch:
    return Patch([Edit(module, old, new)])


def _compressed(encoding: str, imported: str) -> Patch:
    lines = [
        imported,
        f"body = {encoding}.compress(body)",
        f'credentials.headers["content-encoding"] = "{encoding}"',
    ]
    return Patch([before("net.attempt", _REQUEST, *lines)])


def _fractions(spelling: str) -> Patch:
    """Each fraction of the state, in a spelling of `number` that has the same value."""
    lines = [
        "def spelt(value):",
        "    import decimal, re",
        "    def respell(token):",
        "        if token[0][:1] == b'\"' or token[0].lstrip(b'-').isdigit():",
        "            return token[0]",
        "        number = decimal.Decimal(token[0].decode())",
        f"        return ({spelling}).encode()",
        r"""    tokens = rb'"(?:[^"\\]+|\\.)*+"|-?\d[\d.e+-]*'""",
        "    return re.sub(tokens, respell, verbatim_json(value))",
    ]
    return Patch(
        [
            before("canonical", "members = [", *lines),
            Edit("canonical", "else verbatim_json(value)", "else spelt(value)"),
        ]
    )


PATCHES = {
    "state-comes-first": _change("canonical", "in body.items()", "in reversed(body.items())"),
    "spaces-between-members": _change("canonical", 'b",".join(members)', 'b" ,\\n ".join(members)'),
    "fractions-with-exponents": _fractions("format(number, 'E')"),
    "fractions-in-full": _fractions("format(number, 'f').removesuffix('.0')"),
    "escaped-state": _change(
        "canonical",
        "else verbatim_json(value)",
        "else verbatim_json(value) and json.dumps(value, indent=1).encode()",
    ),
    "extra-headers": _change(
        "net.credentials",
        f'"application/json", {_HEADERS}',
        '"application/json; charset=UTF-8", "x-sdk": "other", "accept-encoding": "gzip"',
    ),
    "chunked-bodies": Patch(
        [
            before(
                "net.attempt",
                "token = _in_flight",
                'del request.headers["content-length"]',
                'request.headers["transfer-encoding"] = "chunked"',
            )
        ]
    ),
    "gzip-bodies": _compressed("gzip", "import gzip"),
    "zstd-bodies": _compressed(
        "zstd",
        "import sys; zstd = __import__("
        "'compression' if sys.version_info >= (3, 14) else 'backports', fromlist=['zstd']).zstd",
    ),
    "no-keep-alive": _change("net.credentials", _HEADERS, f'{_HEADERS}, "connection": "close"'),
    "full-jitter": _change("net.endpoint", "uniform(0.75, 1)", "uniform(0, 2)"),
    "jitter-after-retry-after": _change(
        "net.endpoint",
        "return error.retry_after",
        "return error.retry_after + random.random() / 50",
    ),
    "long-waits-are-capped": _change(
        "net.endpoint", "return error.retry_after", "return min(error.retry_after, 5)"
    ),
    "no-retry-after-dates": _change("net.endpoint", "parsedate_tz(header)", "None"),
    "llm-bounds-not-enums": Patch(
        [
            before(
                "backends.llm",
                'return _closed({"answer"',
                'confidence = {"type": "number", "minimum": 0, "maximum": 1}',
                'if answer["type"] == "integer":',
                '    answer = {"type": "integer", "minimum": 0, "maximum": answer["enum"][-1]}',
            )
        ]
    ),
    "llm-schema-with-references": Patch(
        [
            before(
                "backends.llm",
                "completion = await self.client",
                'refs = {alias: {"$ref": f"#/$defs/{alias}"} for alias in asked}',
                'schema = _closed(refs) | {"$defs": schema["properties"]}',
                indent=8,
            )
        ]
    ),
    "llm-answers-in-a-wrapper": Patch(
        [
            Edit("backends.llm", '"schema": schema', '"schema": _closed({"answers": schema})'),
            before(
                "backends.llm",
                "answers = {}",
                'said = said.get("answers") if isinstance(said, dict) else None',
                indent=8,
            ),
        ]
    ),
    "llm-gives-its-reasons": _change(
        "backends.llm",
        '"confidence": confidence})',
        '"confidence": confidence, "reason": {"type": "string"}})',
    ),
    "smaller-chunks": _change("backends.chunking", "int(0.9 * 64_000", "int(0.7 * 64_000"),
    "finals-of-heat-winners": _change("backends.chunking", "ranked[:places]", "ranked[:1]"),
    "failing-closed-asks": _change(
        "guard",
        'Ruling(denial=f"the judge could not rule ({type(error).__name__})")',
        'Ruling(requests=(Request("The judge could not rule. Approve?"),))',
    ),
    "hint-comes-first": _change(
        "judges",
        '[*messages, {"role": "system", "content": hint}]',
        '[{"role": "system", "content": hint}, *messages]',
    ),
    "metric-names-the-model-asked-for": _change(
        "classifier", "_emit(decision.model,", "_emit(self.model,"
    ),
}
