"""Filling a template, and the policy under which a browser shows the result."""

from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined

from bgplan.messages.arrangement import SIDES
from bgplan.review.bill import KINDS, money
from bgplan.review.gallery import image_address, svg_address
from bgplan.review.language import Language, language_of, words_in
from bgplan.review.naming import shot_name

_STYLES = ("page.css", "pictures.css", "episode.css", "series.css", "forms.css", "print.css")
_READING = ("viewer.js", "search.js")
_CORRECTING = ("draft.js", "tray.js", "forms.js")  # each may use those before it


def rendered(template: str, language: Language, values: Mapping[str, Any], *, served: bool = True) -> str:
    """A page that is `served` links to the site's other pages, and can be corrected."""
    return _environment(language, served).get_template(template).render(values)


def address(page: str, **query: object) -> str:
    """Ids go in the query, since they may hold slashes and dots."""
    return f"/{page}?{urlencode(query)}"


@cache
def policy(*, served: bool) -> str:
    """Escaping keeps script text inert. Were it to fail, the browser would still run and fetch nothing of that text."""
    own = "img-src 'self' data:; connect-src 'self'; frame-ancestors 'none'" if served else "img-src data:"
    return (
        f"default-src 'none'; style-src {_hash_source(_joined(_STYLES))}; script-src {_hash_source(_script(served))}; "
        f"{own}; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types fragments"
    )


@cache
def _environment(language: Language, served: bool) -> Environment:
    environment = Environment(
        loader=PackageLoader("bgplan.review"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.globals.update(
        t=words_in(language),
        served=served,
        style=_joined(_STYLES),
        script=_script(served),
        policy=policy(served=served),
        address=address,
        image_address=image_address,
        svg_address=svg_address,
        language_of=language_of,
        shot_name=shot_name,
        money=money,
        KINDS=KINDS,
        SIDES=SIDES,
    )
    return environment


def _script(served: bool) -> str:
    return _joined(_READING + _CORRECTING if served else _READING)


def _joined(names: tuple[str, ...]) -> str:
    return "\n".join((files("bgplan.review") / "assets" / name).read_text(encoding="utf-8") for name in names)


def _hash_source(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
