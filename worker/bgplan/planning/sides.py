"""Which sides of a set get backgrounds, and which one each shot takes."""

from collections import Counter
from collections.abc import Collection

from bgplan.messages.arrangement import Side
from bgplan.planning.decided import Decided, Moment
from bgplan.story.ids import ShotId
from bgplan.story.states import Background, State

FEWEST_SHOTS_FOR_A_SIDE = 2


def gets_backgrounds(moment: Moment, shots_facing: int) -> bool:
    """Whether the side that this shot faces does."""
    return moment.side == "front" or shots_facing >= FEWEST_SHOTS_FOR_A_SIDE or moment.is_side_drawn


def backgrounds_behind(decided: Decided, staged: Collection[ShotId]) -> dict[ShotId, Background]:
    """For every shot, in story order. Only the `staged` ones have that background drawn; the others get it in words.

    An open shot, and a lone one that faces an undrawn side, takes a side that its state has anyway, or else the front.
    """
    moments = {shot: decided.moments[shot] for shot in decided.story.shots}
    facing = Counter((moment.state.set, moment.side) for moment in moments.values())
    own: dict[ShotId, Side] = {
        shot: moment.side
        for shot, moment in moments.items()
        if moment.side and (shot not in staged or gets_backgrounds(moment, facing[moment.state.set, moment.side]))
    }
    anyway: dict[State, Side] = {}
    for shot, side in own.items():
        if shot in staged:
            anyway.setdefault(moments[shot].state, side)
    drawn_states = {moments[shot].state for shot in staged}
    for shot, side in own.items():
        if moments[shot].state not in drawn_states:
            anyway.setdefault(moments[shot].state, side)
    return {
        shot: Background(moment.state, own.get(shot) or anyway.get(moment.state, "front"))
        for shot, moment in moments.items()
    }
