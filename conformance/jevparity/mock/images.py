"""Images in a request. They come inline as base64, or as the parts of a multipart body."""

import base64
import hashlib
import re

import msgspec

from jevparity.wire.json_data import Json, JsonObject, member, members

MAX_PARTS = 1000
_SIGNATURES = {"png": b"\x89PNG\r\n\x1a\n", "jpeg": b"\xff\xd8\xff"}


class BadImage(ValueError):
    """Images, or a multipart body, that the service would refuse."""


def parsed_body(content_type: str, body: bytes) -> Json:
    """A request's JSON. The images of a multipart body are put inline, so that it has one form."""
    is_multipart = content_type.lower().startswith("multipart/form-data")
    parts = _parts(content_type, body) if is_multipart else {"request": body}
    if "request" not in parts:
        raise BadImage("a multipart body needs a part named `request`")
    request: Json = msgspec.json.decode(parts.pop("request"))
    assets = dict(members(member(request, "assets")))
    for name, asset in assets.items():
        if isinstance(part := member(asset, "part"), str):
            if part not in parts:
                raise BadImage(f"asset {name!r} names a part that is missing, or is another's")
            image = parts.pop(part)
            inline = base64.b64encode(image).decode()
            assets[name] = {"format": _format(name, image), "data_base64": inline}
    if parts:
        raise BadImage(f"no asset names the part {next(iter(parts))!r}")
    return {**members(request), "assets": assets} if assets else request


def image_digests(request: JsonObject) -> dict[str, str]:
    """A digest of each image, by the name that stands for it in the request's text."""
    assets = members(request.get("assets"))
    if "" in assets or len(assets) > MAX_PARTS:
        raise BadImage(f"a request may have {MAX_PARTS} assets, and each needs a name")
    return {name: hashlib.sha256(_image(name, assets[name])).hexdigest() for name in assets}


def with_images_renamed(value: Json, names: dict[str, str]) -> Json:
    """The value, with new names for the images that its strings refer to."""
    if not names:
        return value
    reference = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))

    def renamed(item: Json) -> Json:
        if isinstance(item, str):
            return reference.sub(lambda found: names[found[0]], item)
        if isinstance(item, dict):
            return {key: renamed(inner) for key, inner in item.items()}
        return [renamed(inner) for inner in item] if isinstance(item, list) else item

    return renamed(value)


def _image(name: str, asset: Json) -> bytes:
    text = member(asset, "data_base64")
    if not isinstance(text, str) or member(asset, "format") not in ("png", "jpg", "jpeg"):
        raise BadImage(f"asset {name!r} needs a `part`, or a `format` and `data_base64`")
    try:
        image = base64.b64decode(text, validate=True)
    except ValueError:
        raise BadImage(f"asset {name!r} is not valid base64") from None
    _format(name, image)
    return image


def _format(name: str, image: bytes) -> str:
    for format_name, signature in _SIGNATURES.items():
        if image.startswith(signature):
            return format_name
    raise BadImage(f"asset {name!r} is neither a PNG nor a JPEG")


def _parts(content_type: str, body: bytes) -> dict[str, bytes]:
    # Imported late, since a run of the suite sends no image and should start quickly.
    from werkzeug.exceptions import RequestEntityTooLarge
    from werkzeug.http import parse_options_header
    from werkzeug.sansio import multipart

    boundary = parse_options_header(content_type)[1].get("boundary", "")
    decoder = multipart.MultipartDecoder(boundary.encode(), max_parts=MAX_PARTS)
    decoder.receive_data(body)
    decoder.receive_data(None)
    parts: dict[str, bytes] = {}
    name = ""
    try:
        while not isinstance(event := decoder.next_event(), multipart.Epilogue):
            if isinstance(event, multipart.Field | multipart.File):
                name = event.name
                if name in parts:
                    raise ValueError(f"two parts are named {name!r}")
                parts[name] = b""
            elif isinstance(event, multipart.Data):
                parts[name] += event.data
    except RequestEntityTooLarge:
        raise BadImage(f"the body has over {MAX_PARTS} parts") from None
    except ValueError as error:
        raise BadImage(f"the body is not valid multipart: {error}") from None
    return parts
