"""The conditions that plain words can tell, in words for the image model, and which of them include which."""

from collections.abc import Iterable

from bgplan.story.cutaways import YEARS_EARLIER
from bgplan.story.states import Condition

BURNT, ON_FIRE, BLACKOUT = "burnt", "on_fire", "blackout"
REPAIRED, CLEANED, POWER_BACK = "repaired", "cleaned", "power_back"
_AND = "_and_"

# Backgrounds are known by these names and texts, so changing one has its backgrounds paid for again.
CONDITIONS = {
    condition.name: condition
    for condition in (
        Condition("Burnt out, with charred surfaces, soot and ash.", BURNT, "전소"),
        Condition("On fire, with flames and thick smoke.", ON_FIRE, "화재"),
        Condition("Wrecked, with broken, overturned fittings and scattered debris.", "wrecked", "파손"),
        Condition("A window is smashed, with broken glass below it.", "broken_window", "창문 파손"),
        Condition("Stripped bare, with the furniture gone.", "emptied", "가구 반출"),
        Condition("Flooded, with standing water over the floor.", "flooded", "침수"),
        Condition("Dark red stains mark the floor and walls.", "bloodstained", "혈흔"),
        Condition("The power is out and every lamp is dark.", BLACKOUT, "정전"),
    )
}
# What each one includes or ends. A burnt-out room's broken window is no news.
_COVERS = {
    BURNT: {ON_FIRE, "wrecked", "broken_window", "emptied"},
    ON_FIRE: CONDITIONS.keys() - {BURNT, BLACKOUT},
    "wrecked": {"broken_window"},
    CLEANED: {"wrecked", "flooded", "bloodstained"},
    POWER_BACK: {BLACKOUT},
    REPAIRED: set(CONDITIONS),
}


def covers(sign: str, name: str) -> bool:
    """Whether the first leaves nothing to say of the second. Either may be several names, joined."""
    return set(name.split(_AND)) <= {found for part in sign.split(_AND) for found in (part, *_COVERS.get(part, ()))}


def is_ours(name: str) -> bool:
    return all(part in CONDITIONS for part in name.split(_AND))


def passing_condition(era: str, names: Iterable[str]) -> Condition | None:
    """All of them as one."""
    shown = set(names)
    parts = [*_of_era(era), *(condition for name, condition in CONDITIONS.items() if name in shown)]
    if not parts:
        return None
    return Condition(
        " ".join(part.text for part in parts),
        _AND.join(part.name for part in parts),
        "·".join(part.korean for part in parts),
    )


def _of_era(era: str) -> list[Condition]:
    if era == YEARS_EARLIER:
        return [Condition("As it was years earlier, newer and less worn.", "years_earlier", "과거")]
    return [Condition(f"As it was in {era}.", f"year_{era}", f"{era}년")] if era else []
