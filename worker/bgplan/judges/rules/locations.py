"""What each location is: from its label, its headings and its description."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from bgplan.judges.rules.addresses import Address, Site, address_of
from bgplan.judges.rules.prose import sentences, terms_in
from bgplan.judges.rules.vocabulary import plain
from bgplan.story.index import Story

_SEVERAL_PLACES = re.compile(r"[~+&→]|(?<!int\.)(?<!ext\.)(?<!int)(?<!ext)(?<![가-힣] )(?<![가-힣])/", re.IGNORECASE)
_MOST_PLACES = 6

_ENDS_A_PHRASE = (
    r"(?:the|an?|his|her|their|and|with|where|which|that|of|in|inside|on|at|to|by|from|for|off|over|under|behind|near"
    r"|is|are|has)\b"
)
_PHRASE = rf"(?:(?!{_ENDS_A_PHRASE})[a-z0-9'-]+ ?){{1,4}}"
_ENGLISH_SUBJECT = re.compile(rf"(?:an? |the )?({_PHRASE})(?:$|[.,;]|(?<= )(?:with|where|of|in|on|at|off)\b)")
_KOREAN_SUBJECT = re.compile(r"((?:[가-힣]+의 )?[가-힣]+)\.?$")
_SURROUNDINGS = re.compile(
    r"\b(?<!view )(?<!photo )(?<!picture )(?:of|in|inside|behind|under|beneath|above|atop|below|off|outside|adjoining"
    r"|(?:attached|next|adjacent|leading|connected) to|(?:opens|opening) (?:on|onto|into))"
    rf" (?:the )?(?P<english>{_PHRASE})"
    r"|\bthe (?P<owner>\w+)'s"
    r"|(?P<korean>(?:[가-힣]+ )?[가-힣]+?)"
    r"(?:의 |에 (?:딸린|붙은|있는|위치한)|(?:[과와]|으?로) (?:이어|연결|통하|붙|맞닿)"
    r"| (?:\d+층|최상층|지하|옥상|꼭대기|안|내부|내 |뒤|앞|옆|본관|별관|건물|정문|맨|한쪽|한편|끝))"
)
_UNRELATED = re.compile(
    r"\bacross the|\bnext door|\bopposite\b|\b(?:miles?|blocks?|far) from|건너편|맞은편|떨어진|보이는"
)


def read_addresses(story: Story, labels: Mapping[str, Address]) -> dict[str, Address]:
    """`labels` has what each location's label says by itself."""
    headings: dict[str, list[Address]] = {place: [] for place in labels}
    for scene in story.scenes:
        several = len(scene.locations) > 1
        named = [address_of(part) for part in (places_in(scene.heading) if several else [scene.heading])]
        taken = {(labels[place].head, labels[place].side) for place in scene.locations if labels[place].side}
        for place in scene.locations:
            label = labels[place]
            # Beside "inside the van", a bare "van" is not what the heading's "inside the van" means.
            free = [heading for heading in named if label.side or (heading.head, heading.side) not in taken]
            found = [heading for heading in free if several and label.head and heading.head == label.head]
            if not found and place == scene.locations[0] and _fits(label, named[0]):
                found = free
            headings[place] += found[:1]
    return {
        place: _with_description(_with_headings(label, headings[place]), story.locations[place].description)
        for place, label in labels.items()
    }


def recalled_address(label: Address, heading: str, description: str) -> Address:
    """Of a location in an earlier script, from what its set remembers of it."""
    named = address_of(heading)
    return _with_description(_with_headings(label, [named] * _fits(label, named)), description)


def places_in(heading: str) -> list[str]:
    """The parts of a heading such as INT. CELL / INT. CHAPEL, or 골목 ~ 부엌."""
    return _SEVERAL_PLACES.split(heading, _MOST_PLACES)


def _fits(label: Address, heading: Address) -> bool:
    """A heading may name only where a scene starts: EXT. HIGHWAY says nothing of the car on it."""
    if not label.head or not heading.head:
        return True
    return (label.head.kind == "vehicle") == (heading.head.kind == "vehicle") or label.head.kind == "room"


def _with_headings(label: Address, headings: list[Address]) -> Address:
    marks = Counter(heading.marked for heading in headings)
    if label.marked is None and label.side != "inside" and marks[True] != marks[False]:
        label = replace(label, marked=marks[True] > marks[False])
    if not label.head and (named := next((heading for heading in headings if heading.head), None)):
        label = replace(label, head=named.head, side=label.side or named.side)
    elif not label.side and len(sides := {heading.side for heading in headings if heading.head == label.head}) == 1:
        label = replace(label, side=sides.pop())
    sites = {heading.site for heading in headings if heading.site}
    if len(sites) != 1:
        return label
    (site,) = sites
    if _says_more(site, label):
        return replace(label, site=site)
    return replace(label, alias=site) if label.site and _is_alias(site, label.site) else label


def _is_alias(site: Site, other: Site) -> bool:
    """A villa may be someone's house, but a bakery is not the pharmacy that its scene starts in."""
    alike = site.noun == other.noun or site.family == other.family == "home"
    return alike and site != other and site.is_named and site.stated


def _with_description(label: Address, description: str) -> Address:
    """A bare name, such as "The Anchor", is whatever its description calls it."""
    if label.head or not (said := subject_of(description)) or not said.head:
        return label
    site = replace(said.site, name=label.site.name) if label.site and said.site and said.head.is_whole else None
    return replace(label, head=said.head, site=site)


def _says_more(site: Site, label: Address) -> bool:
    if label.head and label.head.kind == "open":
        return False
    if not label.site:
        return label.side != "near"
    if not label.site.stated or not label.site.noun:
        return site.stated and bool(site.name or (site.noun and site.noun != "building"))
    return not label.site.name and site.family == label.site.family


def subject_of(description: str) -> Address | None:
    """From one that opens with a noun phrase: "A smoky pub", "언덕 위의 저택"."""
    return _subject(_opening(description))


def surroundings_in(description: str) -> tuple[Address, ...]:
    """From "off the kitchen", "in Mina's house", "병원 3층"."""
    return _surroundings(_opening(description))


@lru_cache(maxsize=2048)
def _subject(opening: str) -> Address | None:
    match = _ENGLISH_SUBJECT.match(opening) or _KOREAN_SUBJECT.search(opening)
    return address_of(match[1]) if match and any(term.noun for term in terms_in(match[1])[-1:]) else None


@lru_cache(maxsize=2048)
def _surroundings(opening: str) -> tuple[Address, ...]:
    matches = [] if _UNRELATED.search(opening) else _SURROUNDINGS.finditer(opening)
    return tuple(address_of(match[match.lastgroup or 0]) for match in matches)


def _opening(description: str) -> str:
    return plain(next(sentences(description), ""))
