"""The several spaces that one label may name, such as 가게 앞/안, and the one that each of its shots is in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from bgplan.judges.rules.addresses import Address, address_of
from bgplan.judges.rules.indoors import indoor_balance, leaning
from bgplan.judges.rules.prose import terms_in
from bgplan.judges.rules.spellings import names_a_place
from bgplan.judges.rules.vocabulary import LONGEST_LABEL, Noun, plain
from bgplan.story.index import StoryShot
from bgplan.story.sets import Set

_MOST_SPACES = 4
_CHARACTERS_READ = 600
_BOTH_MARKS = re.compile(r"\b(?:int\.? ?[/-] ?ext|ext\.? ?[/-] ?int|i ?/ ?e)\b\.?|실내 ?/ ?실?외|실외 ?/ ?실내")
_BOTH_SIDES = re.compile(r" ?(?:안팎|내외부|안과 밖)|\b(?:inside and out(?:side)?|outside and inside)\b")
_BETWEEN = re.compile(r"[/~+→↔|]|\bintercut with\b")
_AND = re.compile(r" (?:&|and|및) ")
_SIDE = re.compile(r"\b(?:inside|outside|interior|exterior)\b|(?:안|앞|밖|뒤|옆|내부|외부)(?= *$)")

# What a shot looks or moves toward is where it is not.
_TOWARD = re.compile(
    r"\b(?:(?:look|peer|star|gaz|glanc|point)\w* (?:\w+ )?(?:inside|outside|in|out|into|at|through)|towards?"
    r"|through the (?:\w+ )?(?:window|glass|door))\b[^.,;]*"
    r"|창밖|[가-힣]{1,10} ?(?:쪽[을으]|[을를] ?(?:향|들여다|내다|바라|본다))|[가-힣]{1,10} 너머로?"
)
_LEAVES = re.compile(
    r"\b(?:go(?:es)?|(?:walk|step|run|head|climb|slip|storm)s?|hurries|disappears) (?:back )?"
    r"(?:in|into|inside|out|outside)\b(?! (?:a|the) (?:rain|dark|circle))[^.,;]*|\b(?:exits|boards)\b[^.,;]*"
    r"|(?:[가-힣]{1,10} )?(?:[가-힣]{1,10}로 )?(?:뛰어 ?)?(?:들어[가간]|나[가간]|올라[타탄])"
)
_SAYS_INSIDE = re.compile(
    r"\b(?:inside|interior|indoors|aboard|enters|comes? in)\b"
    r"|(?<![가-힣])(?:안|안쪽|내부|실내)(?:에|의|은|[,.]|$)|들어[오온와서선]"
)
_SAYS_OUTSIDE = re.compile(
    r"\b(?:outside|exterior|outdoors|comes? out|emerges)\b|(?<![가-힣])(?:밖|바깥|외부|외관)|(?<![가-힣])나[오온와서선]"
)
_AT_A_BUILDING = re.compile(
    r"\b(?P<side>in|in front of) (?:the|his|her|their) (?P<english>\w+)|(?P<korean>[가-힣]{1,10}) ?앞"
)
# How much a side word, a space's noun and its owner's name count, where a piece of furniture counts 1.
_SAID, _NAMED, _OWNED = 4, 3, 2


@dataclass(frozen=True, slots=True)
class Space:
    label: str
    address: Address
    indoor: bool
    is_main: bool = False
    is_foreign: bool = False  # it is no part of the main space's structure: a van at a quay


def spaces_in(label: str, kind: str | None = None) -> list[Space]:
    """In the label's order; none if it names just one. The main one is a structure's inside, or else the first."""
    spaces = [_space(part) for part in _parts(plain(label[:LONGEST_LABEL]))]
    if len(spaces) < 2 or any(map(_holds, spaces, spaces[1:])):
        return []
    first = spaces[0]
    own = [space for space in spaces if space is first or _is_one_structure(first.address, space.address)]
    fitting = [space for space in spaces if kind and space.indoor == (kind == "indoor")]
    main = next(iter(fitting or [space for space in own if space.indoor]), first)
    return [
        replace(
            space,
            address=replace(space.address, site=space.address.site or (first.address.site if space in own else None)),
            is_main=space is main,
            is_foreign=space is not main and not (space in own and main in own),
        )
        for space in spaces
    ]


def _parts(label: str) -> list[str]:
    if both := _BOTH_MARKS.search(label) or _BOTH_SIDES.search(label):
        place = label.replace(both[0], " ", 1).strip()
        sides = ["ext.", "int."] if both[0].startswith(("e", "o", "실외")) else ["int.", "ext."]
        return [f"{side} {place}" for side in sides] if names_a_place(place) else []
    halves = _AND.split(label, 1)
    is_pair = len(halves) == 2 and _have_two_owners(*map(address_of, halves))  # but not "Bar & Grill"
    parts = [part.strip() for part in (halves if is_pair else _BETWEEN.split(label)) if names_a_place(part)]
    parts = parts[:_MOST_SPACES]
    # A side alone is a side of what the other part names.
    places = [
        place for part in parts if _SIDE.search(part) and names_a_place(place := _SIDE.sub("", part).strip(" -,"))
    ]
    bare = [part for part in parts if not names_a_place(_SIDE.sub("", part))]
    return [f"{places[0]} {part}" if part in bare else part for part in parts] if places or not bare else []


def _space(label: str) -> Space:
    address = address_of(label)
    indoor = leaning(address) > 0 if address.marked is None else address.marked
    return Space(label, replace(address, marked=indoor), indoor)


def _holds(wider: Space, narrower: Space) -> bool:
    """A slash also leads from a building to its room, or from any name to what it means."""
    one, other = wider.address, narrower.address
    if wider.indoor != narrower.indoor and (one.side or other.side or one.head == other.head):
        return False
    if not one.head or not other.head:
        return True
    if _are_two_addresses(one, other):
        return False
    if one.head.kind == "open":  # a street, then a shop on it
        return other.head.kind != "vehicle" and not other.side
    is_wider = one.head.is_whole or one.head.kind == "premises" or one.head.english == "floor"
    within = address_of(f"{wider.label} / {narrower.label}").head
    return wider.label == narrower.label or (is_wider and not one.side and within is not None and within.is_part)


def _owner(address: Address) -> frozenset[str]:
    """The words of the name that a place goes by."""
    named = address.site.proper_name if address.site else frozenset()
    return named or frozenset(filter(None, [address.owned.partition("'s ")[0].removesuffix("s")]))


def _have_two_owners(one: Address, other: Address) -> bool:
    return bool(one.head and other.head and _owner(one) and _owner(other)) and _owner(one).isdisjoint(_owner(other))


def _are_two_addresses(one: Address, other: Address) -> bool:
    """Mina's kitchen is in no police station and no house of Joe's. Her bedroom or her office may be."""
    if not one.head or not other.head or not other.site or not _owner(other):
        return False
    if not one.head.is_whole:
        return _have_two_owners(one, other) and bool(one.owned and other.owned)
    usual = other.head.usual if other.head.kind == "premises" else other.head.families
    if one.head.families != {"home"}:
        return "home" in usual and usual.isdisjoint(one.head.families) and bool(other.owned)
    if usual and "home" not in usual:
        return True
    return _have_two_owners(one, other) and bool(one.owned) and other.head.english not in ("room", "bedroom", "study")


def _is_one_structure(one: Address, other: Address) -> bool:
    if one.site and other.site:
        return one.site == other.site
    if _have_two_owners(one, other):
        return False
    return not any(at.head and at.head.kind in ("open", "vehicle") for at in (one, other))


def space_of(known: Set, spaces: Sequence[Space]) -> Space:
    """Which of a label's spaces this set is. It is the main one, unless no shot was in that."""
    borne = {label.text for label in known.labels}

    def likeness(space: Space) -> tuple[bool, ...]:
        head = space.address.head
        return (
            space.label in borne,
            space.indoor == known.indoor,
            bool(head and head.english in known.name),
            space.is_main,
        )

    return max(spaces, key=likeness)


def spaces_of(shots: Sequence[StoryShot], spaces: Sequence[Space]) -> Iterator[Space]:
    """A shot whose words don't tell is where the shot before was, or where that one went."""
    for scene, visit in groupby(shots, key=lambda shot: shot.scene):
        heading = address_of(scene.heading)
        named = [at for at in spaces if heading.head == at.address.head and _space(scene.heading).indoor == at.indoor]
        current = named[0] if len(named) == 1 and not spaces_in(scene.heading) else spaces[0]
        for shot in visit:
            text = plain(shot.description[:_CHARACTERS_READ])
            current = space_told(_LEAVES.sub(" ", text), spaces) or current
            yield current
            if leaves := _LEAVES.search(text):
                current = _destination(leaves[0], current, spaces)


def space_told(text: str, spaces: Sequence[Space]) -> Space | None:
    """The one that a lower-case text speaks for, if it does."""
    text = _TOWARD.sub(" ", text)
    nouns = {term.noun for term in terms_in(text) if term.noun}
    inward = indoor_balance(text) + _SAID * (bool(_SAYS_INSIDE.search(text)) - bool(_SAYS_OUTSIDE.search(text)))
    for match in _AT_A_BUILDING.finditer(text):
        if any(term.noun and term.noun.is_whole for term in terms_in(match["english"] or match["korean"])):
            inward += _SAID if match["side"] == "in" else -_SAID
    subject = _subject_space(text, spaces)
    scores = [
        inward * space.indoor
        + _NAMED * any(_is_in(noun, space, spaces) for noun in nouns)
        + _OWNED * (space is subject)
        for space in spaces
    ]
    best = [space for space, score in zip(spaces, scores, strict=True) if score == max(scores)]
    return best[0] if len(best) == 1 else None


def _subject_space(text: str, spaces: Sequence[Space]) -> Space | None:
    """In a call between two people's places, each is at their own."""
    if not any(space.is_foreign for space in spaces):
        return None
    fixed = [space for space in spaces if space.address.head and space.address.head.kind != "vehicle"]
    for term in terms_in(text):
        forms = {term.text.removesuffix("s"), term.text.removesuffix("이")}
        if owned := [space for space in fixed if not forms.isdisjoint(_owner(space.address))]:
            return owned[0] if len(owned) == 1 else None
    return None


def _is_in(noun: Noun, space: Space, spaces: Sequence[Space]) -> bool:
    """A whole building or vehicle may be named from either side, but its cockpit only from within."""
    head = space.address.head
    if head and head.is_whole:
        is_address = head.kind != "vehicle" and all(other.indoor for other in spaces)
        is_its_room = noun.kind == "room" and not noun.families.isdisjoint(head.families)
        return space.indoor and (is_its_room or (is_address and noun == head))
    return head is not None and not space.address.side and noun.english == head.english


def _destination(words: str, current: Space, spaces: Sequence[Space]) -> Space:
    others = [space for space in spaces if space is not current]
    if len(others) > 1:
        return space_told(words, others) or current
    goes_in = not re.search(r"\b(?:out|outside|exits)\b|나[가간]", words)
    return others[0] if others[0].indoor in (goes_in, current.indoor) else current
