"""Sets and buildings in words for the image model."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from bgplan.judges.rules.addresses import Address, Site
from bgplan.judges.rules.people import is_about_someone
from bgplan.judges.rules.prose import sentences
from bgplan.judges.rules.vocabulary import phrases_of
from bgplan.wording import Names, breaches, is_english

_SENTENCES_READ = 8
_LONG_DESCRIPTION = 150
_LONGEST_NAME = 60
_CAMERA = re.compile(
    r"^(?:(?:we (?:see|are in|open on)|(?:open|close|angle) on|(?:an? )?[\w-]+ shot of) )+", re.IGNORECASE
)
_SAYS_NOTHING = re.compile(r"the|an?|shots?|scenes?|angles?|views?|exterior|interior")
_SETS_THE_SCENE = re.compile(r"(?:an?|there|it is|it's) ", re.IGNORECASE)
# Sound, the camera, a name in mid-sentence, and light that belongs to one time of day.
_NOT_THE_SET = re.compile(
    r"[a-z,] (?!TV)[A-Z]|--|(?i:\b(?:music|sound\w*|noises?|hear\w*|camera|close-?up|morning|afternoon|evening|night"
    r"|sun(?:set|rise|light)?|moon(?:light)?)\b)|소리|카메라|햇살|햇빛|달빛|노을"
)
_STORY = re.compile(r"\b(?:he|she|they|his|her|their|him|them|we|you|i)\b|[\"“”?!]", re.IGNORECASE)
# By family: what to call a building that has no noun, and what holds for it in any era.
_BUILDINGS = {
    "home": ("home", "with domestic finishes"),
    "hospital": ("hospital", "with pale, plain finishes"),
    "school": ("school", "with plain, hard-wearing finishes"),
    "police": ("police station", "with plain, hard-wearing finishes"),
    "prison": ("prison", "with bare, heavy finishes"),
    "court": ("courthouse", "with formal finishes"),
    "palace": ("palace", "built on a grand scale"),
    "worship": ("place of worship", "with solemn, traditional finishes"),
    "ship": ("ship", "with compact, built-in fittings"),
}


def place_name(label: str, address: Address, indoor: bool, names: Names) -> str:
    """Built from the vocabulary where it knows the place, so that no proper noun slips in."""
    head, site = address.head, address.site
    if not head or (head.english == "room" and not site and not address.side and not address.number):
        words = _common_words(label, names)
        named = breaches(label, "note", names) or breaches(words, "set", names)
        plainest = "room" if indoor else "building exterior" if address.side == "outside" else "outdoor area"
        return words if words and is_english(words) and not named and not address.side else plainest
    name = site.noun if site and head.kind == "vehicle" else head.english
    use = address.called.removesuffix(" room")
    if use in names.usage.lower_case and not address.side and not breaches(address.called, "set", names):
        return address.called
    if head.kind == "room" and address.number and name in ("room", "ward", "suite", "cell", "classroom"):
        name = f"{name} {address.number}"
    if site and site.noun and head.is_part and site.noun not in name and site.family != "home":
        name = f"{site.noun} {name}"
    if head.kind in ("open", "grounds"):
        return name
    if address.side == "near" or (address.side == "outside" and head.kind == "room"):
        return f"area {address.side} the {name}"
    if not indoor and head.kind != "room":
        return f"{name} exterior"
    return f"{name} interior" if head.is_whole else name


def _common_words(label: str, names: Names) -> str:
    """A word that is not known to be common may be a name, unless it is the last, which says what the place is."""
    terms = [term for phrase in phrases_of(label) for term in phrase.terms if not _SAYS_NOTHING.fullmatch(term.text)]
    usage, kept = names.usage, []
    for term in terms:
        is_last = term is terms[-1] and term.text not in usage.capitalised
        is_number = term.text.isdigit()
        if not term.owns and (is_last or is_number or term.noun or usage.is_ordinary(term.text)):
            kept.append(term)
    return " ".join(term.text for term in kept)[:_LONGEST_NAME] if kept and kept[-1] is terms[-1] else ""


def look_in(description: str, names: Names) -> str:
    """A description's sentences about the place. It is often a scene's opening, and turns to action at a person."""
    if len(description) > _LONG_DESCRIPTION:  # an excerpt may be cut off in mid-sentence
        description = description[: description.rfind(".") + 1] or description
    kept = []
    in_action = False
    for sentence in islice(sentences(description), _SENTENCES_READ):
        words = _CAMERA.sub("", sentence).rstrip(".,; ")
        if is_about_someone(words, names):
            in_action = True
        elif _STORY.search(words) or breaches(words, "set", names):
            in_action |= is_english(words)  # Korean that only names the building is still about the place
        elif words and (not in_action or _SETS_THE_SCENE.match(words)) and not _NOT_THE_SET.search(words):
            kept.append(f"{words[0].upper()}{words[1:]}.")
    return " ".join(kept)


def building_look(places: Iterable[tuple[Address, Site | None]]) -> str:
    """Its kind, if the names of its locations tell that."""
    nouns, families = Counter[tuple[str, str]](), Counter[str]()
    for address, site in places:
        if site and site.stated and site.noun:
            nouns[(address.site or site).noun or site.noun, site.family] += 1
        elif address.head and len(address.head.families) == 1:
            families.update(address.head.families & _BUILDINGS.keys())
    if nouns:
        noun, family = nouns.most_common(1)[0][0]
    elif families:
        family = families.most_common(1)[0][0]
        noun = _BUILDINGS[family][0]
    else:
        return ""
    manner = f", {_BUILDINGS[family][1]}" if family in _BUILDINGS else ""
    return f"Part of {'an' if noun[0] in 'aeio' else 'a'} {noun}{manner}."
