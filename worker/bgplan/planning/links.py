"""Links between locations, each proved by a quote from the script."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from bgplan.messages.plan import Via
from bgplan.story.index import Story, StoryScene

SHORTEST_QUOTE = 8
# Models straighten or curl punctuation when they quote. One character for one, so that offsets hold.
_PLAIN = str.maketrans("‘’“”–—ABCDEFGHIJKLMNOPQRSTUVWXYZ", "''\"\"--abcdefghijklmnopqrstuvwxyz")


@dataclass(frozen=True, slots=True)
class ClaimedLink:
    """Counts only if its quote is found in a scene, or two consecutive scenes, holding both ends."""

    start: str
    end: str
    via: Via
    quote: str
    in_view: bool = False  # one end is seen from the other, so their backgrounds must agree


@dataclass(frozen=True, slots=True)
class FoundLink:
    claim: ClaimedLink  # its quote is the script's own text
    scene: StoryScene
    offset: int


def one_line(text: str) -> str:
    return " ".join(text.split())


def quote_in(text: str, quote: str, shortest: int) -> str | None:
    """The text's own words that a quote stands for."""
    own = one_line(text)
    plain = own.translate(_PLAIN)
    for wanted in _spellings(quote, min(shortest, max(1, len(own)))):
        if (offset := plain.find(wanted)) >= 0:
            return own[offset : offset + len(wanted)]
    return None


def _spellings(quote: str, shortest: int) -> list[str]:
    plain = one_line(quote).translate(_PLAIN)
    return [wanted for wanted in dict.fromkeys((plain, plain.strip("'\". …"))) if len(wanted) >= shortest]


def scenes_holding(story: Story, start: str, end: str) -> Iterator[StoryScene]:
    """The scenes that hold both locations, alone or with the scene before or after."""
    ends = {start, end}
    for scene in sorted({*story.scenes_at[start], *story.scenes_at[end]}, key=lambda scene: scene.position):
        missing = ends.difference(scene.locations)
        around = story.scenes[max(0, scene.position - 1) : scene.position + 2]
        if any(missing.issubset(other.locations) for other in around):
            yield scene


class QuoteFinder:
    def __init__(self, story: Story) -> None:
        self._story = story
        self._texts: dict[StoryScene, tuple[str, str]] = {}

    def find(self, claim: ClaimedLink) -> FoundLink | None:
        for wanted in _spellings(claim.quote, SHORTEST_QUOTE):
            for scene in scenes_holding(self._story, claim.start, claim.end):
                text, plain = self._text_of(scene)
                if (offset := plain.find(wanted)) >= 0:
                    return FoundLink(replace(claim, quote=text[offset : offset + len(wanted)]), scene, offset)
        return None

    def proven(self, claims: Iterable[ClaimedLink]) -> list[FoundLink]:
        """In story order: those between two locations that have shots, whose quote is found."""
        shown = self._story.shots_at
        joining = (
            claim for claim in claims if claim.start != claim.end and claim.start in shown and claim.end in shown
        )
        return sorted(filter(None, map(self.find, joining)), key=lambda link: (link.scene.position, link.offset))

    def _text_of(self, scene: StoryScene) -> tuple[str, str]:
        if scene not in self._texts:
            text = one_line(scene.text)
            self._texts[scene] = text, text.translate(_PLAIN)
        return self._texts[scene]
