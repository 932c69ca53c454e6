"""Any building that a judge could describe, sensible or not."""

from typing import get_args

from hypothesis import strategies as st

from bgplan.drawing import Room, laid_out
from bgplan.messages.arrangement import PASSAGES, SPOTS, Arrangement, RoomSize, Thing, ThingKind
from bgplan.messages.plan import Via

SETS = [f"set{number}" for number in range(7)]
_NAMES = ["door", "stool", "chairs", "bench", "crates", "round table", "clock", "", "구리 솥", "long name " * 9]


def _things(chance, most):
    kinds = [*get_args(ThingKind), *PASSAGES, "door", "door"]
    return tuple(
        Thing(kind=chance.choice(kinds), name=chance.choice(_NAMES), to=chance.choice([None, "elsewhere", *SETS]))
        for _ in range(chance.randint(0, most))
    )


def _arrangement(chance, most):
    size, storey = chance.choice(get_args(RoomSize)), chance.choice([1, 1, 1, 1, 1, 2, 0])
    return Arrangement(size=size, storey=storey, **{spot: _things(chance, most) for spot in SPOTS})


# Drawing each thing through Hypothesis would take far longer than the code under test.
arrangements = st.builds(_arrangement, st.randoms(use_true_random=True), st.sampled_from([1, 2, 2, 3, 5, 9]))
_rooms = st.builds(Room, st.sampled_from(SETS), st.booleans(), arrangements | st.none(), st.none() | st.integers(0, 4))
_connections = st.tuples(st.sampled_from(SETS), st.sampled_from(SETS), st.sampled_from([None, *get_args(Via)]))
# A later episode may leave a room out, or arrange it quite differently.
_episodes = st.tuples(
    st.lists(_rooms, min_size=1, max_size=6, unique_by=lambda room: room.set), st.lists(_connections, max_size=10)
)
series = st.lists(_episodes, min_size=1, max_size=3)


def grown(episodes):
    """For each episode: the layout before it, the one after it, its rooms and its connections."""
    before = {}
    for rooms, connections in episodes:
        after = laid_out(before, rooms, connections)
        yield before, after, rooms, connections
        before = after
