"""A set as one location names it, and whether two such mentions are one set."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from bgplan.judges.rules.addresses import Address, Site, address_of
from bgplan.judges.rules.clues import Clues, clues_in
from bgplan.judges.rules.sites import is_common
from bgplan.judges.rules.spellings import Spelling, spellings_of
from bgplan.judges.rules.vocabulary import LONGEST_LABEL
from bgplan.story.sets import Label

# One building may have many of these.
_REPEATED = re.compile(
    r"(?:guest )?(?:room|cabin)|bedroom|ward|cell|classroom|suite|compartment|(?:director )?office|apartment"
    r"|(?:studio )?flat|booth|cubicle|tent|bed|desk"
)
Fit = tuple[bool, bool, bool]  # their descriptions agree; they are in one building; their whole labels are equal


@dataclass(eq=False, slots=True)
class Surroundings:
    """A known building, or one that this script shows, by all the names that its locations give it."""

    sites: set[Site] = field(default_factory=set)
    names: set[Site] = field(default_factory=set)  # those that certainly name a building

    def contradict(self, other: "Surroundings") -> bool:
        return bool(self.names and other.names) and self.names.isdisjoint(other.names)


@dataclass(eq=False, slots=True)
class Mention:
    """In this script or an earlier one."""

    spellings: tuple[Spelling, ...]
    indoor: bool
    clues: Clues
    label: Label
    address: Address
    spelt: Site | None  # the building as the label alone gives it
    around: Surroundings
    set: str = ""
    has_twin: bool = False  # upstream gave this very label two ids, so it may have known better
    site: Site | None = None

    @property
    def is_housed(self) -> bool:
        """ "Mina's kitchen" names a home, but "skipper's chart room" and "VIP lounge" name no building."""
        site, head = self.site, self.address.head
        return site is not None and (site.stated or bool(site.family and head and site.family in head.families))


def mention_of(text: str, label: Label, indoor: bool, address: Address, around: Surroundings) -> Mention:
    """`text` is the part of the label that names this set."""
    spellings, clues, spelt = _read(text[:LONGEST_LABEL], label.heading, label.description, indoor)
    return Mention(spellings, indoor, clues, label, address, spelt, around)


@lru_cache(maxsize=2048)
def _read(text: str, heading: str, description: str, indoor: bool) -> tuple[tuple[Spelling, ...], Clues, Site | None]:
    own = address_of(text)
    return spellings_of(text, own, indoor), clues_in(text, heading, description), own.site


def _is_named_in_full(one: Mention, other: Mention) -> bool:
    """Equal labels that name their building, however their spacing has them read."""
    is_equal = one.spellings[0].text == other.spellings[0].text
    return is_equal and any(
        mention.spelt and mention.spelt.stated and mention.spelt.is_named for mention in (one, other)
    )


def contradict(one: Mention, other: Mention, shared: Spelling) -> bool:
    if one.clues.contradict(other.clues):
        return True
    if _is_named_in_full(one, other):
        return False
    # "Mayor's office" and "VIP lounge" only look as if they began with a building's name.
    sites = {
        mention.site
        for mention in (one, other)
        if mention.site
        and (mention.site.stated or mention.site != mention.spelt or mention.spellings[0].text != shared.text)
    }
    return len(sites) == 2 or one.around.contradict(other.around)


def fit(one: Mention, other: Mention, shared: Spelling) -> Fit | None:
    """None unless something shows that two mentions with this spelling are one set."""
    wholes = [mention.spellings[0].text == shared.text for mention in (one, other)]
    together = one.site is not None and one.site == other.site and not is_common(one.site)
    if not any(wholes) and one.site != other.site:
        return None
    agree = one.clues.agree(other.clues)
    return (agree, together, all(wholes)) if agree or _is_plainly_one(one, other, shared, together) else None


def _is_plainly_one(one: Mention, other: Mention, shared: Spelling, together: bool) -> bool:
    head, differ = one.address.head, one.clues.differ(other.clues)
    are_twins = (one.has_twin or other.has_twin) and not _is_named_in_full(one, other)
    is_repeated = bool(head and _REPEATED.fullmatch(head.english))
    if shared.is_particular and (head or not are_twins):
        return shared.is_unique or not (is_repeated and are_twins and differ)
    has_one_owner = bool(one.clues.owners) and one.clues.owners == other.clues.owners
    if not is_repeated and (has_one_owner or (together and one.site and one.site.is_named)):
        return True
    if one.has_twin or other.has_twin:
        return together and not is_repeated and not differ
    if together:
        return not (is_repeated and differ)
    # Another spelling or another episode is reason enough for two ids, if neither says more than the other.
    if one.site == other.site:
        return not differ
    is_near = one.around is other.around or not one.around.names.isdisjoint(other.around.names)
    is_housed = one.is_housed or other.is_housed
    return (
        is_near and is_housed and not is_repeated and not (differ and one.clues.things.isdisjoint(other.clues.things))
    )
