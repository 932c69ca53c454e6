"""Hypothesis strategies for episodes, judges and pins."""

from random import Random
from typing import get_args

from hypothesis import strategies as st

from bgplan.judges.protocol import Failure, Verdict
from bgplan.messages.arrangement import SIDES, SPOTS, Arrangement, RoomSize, Thing, ThingKind
from bgplan.planning.answers import Connections, NewSet, Place, Scenery
from bgplan.planning.links import ClaimedLink
from bgplan.story.states import Change, Condition, Staging, View
from tests.support.answers import JUNK

TIMES = ["day", "dusk", "night", "dawn", "none"]
USAGES = ["zoom_in_detail", "exact_background", "atmosphere_reference"]
VIAS = ["door", "stairs", "vehicle", "same_room", "own_exterior", "street"]
SCRIPT = "MARTA (40) walks through the door.\nMARTA\nShut it.\n윤서: 문을 열고 들어온다."

_any_text = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=25)
texts = st.sampled_from([*JUNK, "Marta's coat", "윤서의 책상"]) | _any_text
_filled = texts.map(lambda text: f"x {text}")
_ids = st.sampled_from(["L01", "L02", "L03", "L04", "L10", "l01", "L-01", "거실", "marta_room", "7", "S1_Shot1"])
_headings = st.sampled_from(["", "INT. HALL - NIGHT", "S#3. 마당 / 낮", "HALL - CONTINUOUS", "ROOF - DAWN"])


@st.composite
def episodes(draw):
    ids = draw(st.lists(_ids, min_size=1, max_size=6, unique=True))
    kinds = st.sampled_from([None, None, "indoor", "outdoor"])
    indexes = st.lists(st.integers(0, 12), max_size=7, unique=True)
    return {
        "episode_id": "any",
        "visual_world_rules": draw(texts),
        "proper_nouns": draw(st.lists(st.sampled_from(["Marta", "윤서", "Dawn", "Oak", "Area"]), max_size=2)),
        "locations": [
            {"short_id": name, "label": draw(_filled), "description": draw(texts), "kind": draw(kinds)} for name in ids
        ],
        "scenes": [
            {
                "scene_index": scene,
                "heading": draw(_headings),
                "text": draw(st.sampled_from([SCRIPT, SCRIPT, ""])),
                "primary_location": draw(st.sampled_from(ids)),
                "shots": [
                    {"shot_index": shot, "description": draw(_filled), "loc": draw(st.none() | st.sampled_from(ids))}
                    for shot in draw(indexes)
                ],
            }
            for scene in draw(indexes)
        ],
    }


class AnyJudge:
    """Whatever a judge can return, and never the same twice. If it `fails`, some items get no answer."""

    def __init__(self, seed, words=JUNK, fails=False):
        self.chance, self.words, self.fails = Random(seed), ["", "tin bucket", "brick wall", *words], fails

    def __repr__(self):
        return f"AnyJudge(words={self.words[3:]!r}, fails={self.fails})"

    def judge_for(self, story):
        self.story = story
        return self

    def _word(self):
        return self.chance.choice(self.words)

    def _verdict(self, ids, answer):
        failed = {item: Failure("no answer") for item in ids if self.fails and self.chance.random() < 0.1}
        return Verdict({item: answer(item) for item in ids if item not in failed}, failed)

    async def sets(self, locations, known):
        pick = self.chance.choice

        def place(location):
            same = pick([location, location, pick([*locations, *known.sets])])
            return Place(self._word(), self.chance.random() < 0.7, same, pick(["a", "b", *known.buildings]))

        return self._verdict(locations, place)

    async def connections(self, scenes):
        pick, places = self.chance.choice, self.story.locations_in_order
        quotes = ["walks through the door", "문을 열고 들어온다", "door", "never written"]
        links = [ClaimedLink(pick(places), pick(places), pick(VIAS), pick(quotes), pick([True, False])) for _ in places]
        side = {location: pick([0, 0, 1]) for location in places}
        buildings = tuple(tuple(location for location in side if side[location] == half) for half in (0, 1))
        failed = self._verdict([f"S{index}" for index in sorted(scenes)], str).failed
        return Verdict(Connections(buildings, tuple(links), (self._word(),)), failed)

    async def states(self, brief):
        pick, known, new_sets = self.chance.choice, brief.known, {}
        scenes = [scene for scene in self.story.scenes if set(scene.locations) & set(brief.locations)]
        changes = self._changes(brief, scenes)
        every_change = [change.id for change in (*brief.changes, *changes)]

        def staging(name):
            shot = self.story.shots[name]
            home = known.main_set(shot.location)
            shown = pick([*[home.id] * 10, pick(list(known.sets)), f"{home.id}_more"])
            if shown not in known.sets:
                new_sets[shown] = NewSet(self._word(), pick([True, False]), pick([home.building, None]))
            return Staging(
                shown,
                pick([*[shot.scene.time] * 8, pick(TIMES)]),
                pick([None, *SIDES]),
                self._word(),
                pick([*[None] * 8, Condition("Rain on the panes.", "rain"), Condition(self._word(), self._word())]),
                pick([*[None] * 8, (), tuple(every_change[:1])]),
            )

        verdict = self._verdict([at.id for at in self.story.shots.values() if at.location in brief.locations], staging)
        designed = [*sorted(brief.to_design, key=list(known.sets).index), *new_sets]
        arranged = [*sorted(brief.to_arrange, key=list(known.sets).index), *new_sets]
        scenery = Scenery(
            building_looks={known.main_set(location).building: self._word() for location in brief.locations},
            new_sets=new_sets,
            looks={name: self._word() for name in designed},
            arrangements={name: self._arrangement([*known.sets, *new_sets]) for name in arranged if pick([1, 1, 0])},
            stagings=verdict.answer,
            changes=tuple(changes),
        )
        return Verdict(scenery, verdict.failed)

    def _changes(self, brief, scenes):
        """Each has words of its own, so that a test can tell which one a shot shows."""
        pick, changes = self.chance.choice, []
        earlier = [change.id for change in (*brief.changes, *sum(brief.entering.values(), ()))]
        for scene in (scene for scene in scenes for _ in range(pick([0, 0, 1, 2]))):
            shots, mark = self.story.shots_in[scene], "".join(self.chance.choices("bcdfghjklmnpqrstvwxz", k=8))
            location = pick([at for at in scene.locations if at in brief.locations])
            quote = pick(
                [scene.text[-20:], scene.text[:12], "never written", *(shot.description for shot in shots[:1])]
            )
            condition = pick([*[Condition(f"Cracked {mark} tiles", mark)] * 4, Condition(self._word(), mark), None])
            changes.append(
                Change(
                    mark,
                    brief.known.main_sets[location],
                    scene.index,
                    pick([None, *(shot.id for shot in shots)]),
                    condition,
                    quote,
                    lasting=pick([True, False]),
                    large=pick([True, False]),
                    ends=tuple(name for name in earlier if self.chance.random() < 0.3),
                )
            )
            earlier.append(mark)
        return changes

    def _arrangement(self, sets):
        pick = self.chance.choice

        def thing():
            kind = pick(["door", pick(get_args(ThingKind))])
            return Thing(kind=kind, name=self._word(), to=pick([None, "nowhere", pick(sets)]))

        things = {spot: tuple(thing() for _ in range(pick([0, 1, 2, 7]))) for spot in SPOTS}
        return Arrangement(size=pick(get_args(RoomSize)), storey=pick([1, 1, 2, -1]), **things)

    async def shots(self, shots):
        pick, ids = self.chance.choice, list(self.story.shots)

        def view(name):
            before = ids[: self.story.shots[name].position][-2:]
            return View(pick(["wide", "medium", "close"]), self._word(), (self._word(),), pick(["", *before]))

        return self._verdict([shot.id for shot in shots], view)


def judges(fails=False):
    return st.builds(AnyJudge, st.integers(0, 2**32), st.lists(texts, min_size=1, max_size=5), st.just(fails))


@st.composite
def consistent_pins(draw, story):
    """Pins that are all true of one imagined plan, so that they can't contradict each other."""
    building = {location: draw(st.integers(0, 2)) for location in story.locations}
    pins = {"together": [], "apart": [], "same_state": [], "references": []}
    for _ in range(draw(st.integers(0, 4))):
        one, other = draw(st.sampled_from(list(building))), draw(st.sampled_from(list(building)))
        if one != other:
            pins["together" if building[one] == building[other] else "apart"].append([one, other])
    shots = list(story.shots.values())
    for shot in draw(st.lists(st.sampled_from(shots), max_size=5, unique=True)) if shots else []:
        source = draw(st.sampled_from([None, *shots[: shot.position]]))
        if source is None:
            pins["references"].append({"shot": shot.id, "source": None})
        elif source.location == shot.location and draw(st.booleans()):
            pins["same_state"].append([shot.id, source.id])
        elif len(story.shots_at[shot.location]) > 1:
            usages = USAGES[2:] if source.location != shot.location else USAGES[shot.beat - source.beat > 1 :]
            pins["references"].append(
                {"shot": shot.id, "source": source.id, "ref_usage": draw(st.sampled_from(usages))}
            )
    return pins


@st.composite
def corrections(draw, plan):
    """A few of any kind. They may well contradict each other."""

    def some(ids, fewest):
        enough = len(ids) >= fewest
        return st.lists(st.sampled_from(ids), min_size=fewest, max_size=3, unique=True) if enough else st.nothing()

    def any_of(ids):
        return st.sampled_from(ids) if ids else st.nothing()

    def correction(action, **fields):
        return st.fixed_dictionaries({"do": st.just(action), **fields})

    shots = [job.id for job in plan.render_jobs if job.kind == "shot"]
    assets = [job.id for job in plan.render_jobs if job.kind != "shot"]
    places = [member.loc_id for group in plan.classify.building_groups for member in group.members]
    sets, changes = [found.id for found in plan.sets], [change.id for change in (*plan.changes, *plan.earlier_changes)]
    shot, place, text = any_of(shots), any_of(places), st.sampled_from(["A low attic.", "Snow."])
    furniture = st.sampled_from([{"front": [{"kind": "bed", "name": name}]} for name in ("cot", "bunk")])
    options = [
        *(correction(action, locations=some(places, 2)) for action in ("together", "apart", "same_set")),
        correction("own_set", locations=some(places, 1)),
        correction("alone", location=place),
        correction("known_set", id=any_of(sets), value=st.none() | any_of(sets)),
        correction("indoor", location=place, value=st.booleans()),
        correction("same_state", shots=some(shots, 2)),
        correction("time", shots=some(shots, 1), value=st.sampled_from(TIMES)),
        correction("new_state", shots=some(shots, 1), text=text),
        correction("reference", shot=shot, source=st.none() | shot, ref_usage=st.sampled_from(USAGES)),
        correction("describe", id=any_of([*assets, *sets]), text=text),
        correction("redo", id=any_of(assets) | shot),
        correction("move", shots=some(shots, 1), id=any_of(sets)),
        correction("dismiss", id=any_of(changes)),
        correction("side", shots=some(shots, 1), value=st.sampled_from([None, *SIDES])),
        correction("arrange", id=any_of(sets), arrangement=furniture),
        correction("use_image", id=any_of(assets), value=st.integers(0, 2**60).map(lambda number: f"{number:064x}")),
    ]
    return draw(st.lists(st.one_of(options), min_size=1, max_size=3))
