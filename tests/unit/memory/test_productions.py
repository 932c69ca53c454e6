"""Random productions: episodes in any order, revisions, cuts, restorations, corrections, withdrawals and duplicates.

The planner validates each plan, so one that is published is valid.
"""

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from bgplan.failures import EpisodeFailed
from tests.support import strategies
from tests.support.episodes import renumbered
from tests.support.plans import DOOR_QUOTE, Production, copy_depth, images_in, job

_PLACES = {"L1": "kitchen", "L2": "parlour", "L3": "yard", "L4": "chapel", "L5": "boathouse"}
_POSITIONS = [(1, 1), (1, 2), (1, 3), (2, 1)]

places = st.sampled_from(list(_PLACES))
scenes = st.tuples(places, st.sampled_from(["DAY", "NIGHT"]), st.lists(st.none() | places, max_size=3))
has_plans = precondition(lambda run: run.production.plans)


class ProductionRun(RuleBasedStateMachine):
    @initialize(seed=st.integers(0, 2**32))
    def start(self, seed):
        self.production = Production(strategies.AnyJudge(seed, words=["oak settle", "whitewashed plaster walls"]))
        self.texts = {}  # by episode: the latest
        self.sent = []
        # By episode: its texts since anything that they show was last changed by a person or another episode.
        self.settled_texts = {}
        self.made, self.rejected = {}, {}  # by correction: its episode, and the image that it rejects
        self.layouts, self.written = {}, 0

    def scene(self, index, place, time, shots):
        self.written += 1
        return {
            "scene_index": index,
            "heading": f"{_PLACES[place].upper()} - {time}",
            "text": f"Take {self.written} begins. A porter {DOOR_QUOTE} in take {self.written}.",
            "primary_location": place,
            "shots": [
                {"shot_index": number, "description": f"Frame {number} of take {self.written}.", "loc": location}
                for number, location in enumerate(shots, 1)
            ],
        }

    def send(self, text):
        name = text["episode_id"]
        text = text | {"revision": self.texts[name]["revision"] + 1 if name in self.texts else 1}
        plan = self.production.send(text, replan=False)
        self.texts[name] = text
        self.sent.append(text)
        self.replan()
        self.settled_texts.setdefault(name, []).append(text)
        return plan

    def replan(self):
        done = self.production.replan()
        assert len(done) == len(set(done)), "in story order, no episode is planned twice"
        for name in done:
            self.settled_texts[name] = []

    def any_episode(self, data):
        return data.draw(st.sampled_from(sorted(self.texts)))

    @precondition(lambda run: len(run.texts) < len(_POSITIONS))
    @rule(data=st.data(), drawn=st.lists(scenes, min_size=2, max_size=5))
    def new_episode(self, data, drawn):
        season, number = data.draw(st.sampled_from([at for at in _POSITIONS if "s{}e{}".format(*at) not in self.texts]))
        self.send(
            {
                "episode_id": f"s{season}e{number}",
                "continuity": {"series": "mill", "season": season, "episode": number},
                "locations": [{"short_id": name, "label": label} for name, label in _PLACES.items()],
                "scenes": [self.scene(10 * index, *scene) for index, scene in enumerate(drawn, 1)],
            }
        )

    @has_plans
    @rule(data=st.data(), added=scenes, edit=st.sampled_from(["add", "cut", "cut all", "text", "shot", "place"]))
    def revise(self, data, added, edit):
        text = self.texts[self.any_episode(data)]
        old, self.written = list(text["scenes"]), self.written + 1
        position = data.draw(st.integers(0, max(0, len(old) - 1)))
        locations = text["locations"]
        if edit == "add" or not old:
            old.insert(position, self.scene(0, *added))
        elif edit == "cut":
            del old[position]
        elif edit == "cut all":
            old = []
        elif edit == "text":
            old[position] = old[position] | {"text": f"{old[position]['text']} A bell rings {self.written} times."}
        elif edit == "shot":
            shots = [shot | {"description": f"{shot['description']} Again."} for shot in old[position]["shots"][:1]]
            old[position] = old[position] | {"shots": [*shots, *old[position]["shots"][1:]]}
        else:
            told = {"description": f"A place of {self.written} paces."}
            locations = [place | told if place["short_id"] == added[0] else place for place in locations]
        numbered = [scene | {"scene_index": index} for index, scene in enumerate(old, 1)]
        self.send(text | {"scenes": numbered, "locations": locations})

    @precondition(lambda run: any(run.settled_texts.values()))
    @rule(data=st.data(), is_renumbered=st.booleans())
    def go_back(self, data, is_renumbered):
        name = data.draw(st.sampled_from(sorted(name for name, texts in self.settled_texts.items() if texts)))
        text = data.draw(st.sampled_from(self.settled_texts[name]))

        if is_renumbered:
            plan = self.send(renumbered(text))
            assert plan.images.new == plan.images.free
        plan = self.send(text)

        assert plan.images.new == plan.images.free

    @has_plans
    @rule(data=st.data())
    def correct(self, data):
        before = self.production.plans[name := self.any_episode(data)]
        if not before.render_jobs:
            return
        message = data.draw(strategies.corrections(before))
        try:
            plan = self.production.correct(name, *message, replan=False)
        except EpisodeFailed as failure:
            if failure.of_corrections:
                return
            raise
        added = [found for found in (*plan.corrections, *plan.dormant_corrections) if found.id not in self.made]
        assert len(added) == len(message)
        self.made |= {found.id: name for found in added}
        redone = [job(before, given["id"]).fingerprint for given in message if given["do"] == "redo"]
        self.rejected |= dict.fromkeys((found.id for found in added if found.do == "redo"), redone)
        self.settled_texts = {}
        self.replan()

    @precondition(lambda run: any(run.made.values()))
    @rule(data=st.data())
    def withdraw(self, data):
        correction = data.draw(st.sampled_from([found for found, episode in self.made.items() if episode]))
        listing = [
            name
            for name, plan in self.production.plans.items()
            if any(found.id == correction for found in (*plan.corrections, *plan.dormant_corrections))
        ]
        self.production.correct(data.draw(st.sampled_from(listing)), {"do": "withdraw", "id": correction}, replan=False)
        self.made[correction] = None
        redone = self.rejected.get(correction)
        self.rejected = {name: images for name, images in self.rejected.items() if images is not redone}
        self.settled_texts = {}
        self.replan()

    @has_plans
    @rule(data=st.data())
    def deliver_again(self, data):
        text, published = data.draw(st.sampled_from(self.sent)), len(self.production.published)

        assert self.production.send(text) is self.production.plans[text["episode_id"]]
        assert len(self.production.published) == published

    @invariant()
    def a_set_has_one_look(self):
        looks, images = {}, {}
        for plan in self.production.plans.values():
            library = self.production.library_of(plan.episode_id)
            for shown in plan.sets:
                assert looks.setdefault(shown.id, (shown.look, shown.indoor)) == (shown.look, shown.indoor)
            for entry in plan.plan.chain_bg_groups:
                if image := library.images.get(job(plan, entry.id).fingerprint):
                    assert images.setdefault(image.background, image.fingerprint) == image.fingerprint
                    assert images.setdefault(entry.set_id, image.appearance) == image.appearance
                    assert image.depth <= 3

    @invariant()
    def no_correction_ends_unless_it_is_withdrawn(self):
        for correction, name in self.made.items():
            if name:
                plan = self.production.plans[name]
                assert correction in [found.id for found in (*plan.corrections, *plan.dormant_corrections)]

    @invariant()
    def no_rejected_image_returns(self):
        rejected = {image for images in self.rejected.values() for image in images}
        for plan in self.production.plans.values():
            assert rejected.isdisjoint([*images_in(plan), *plan.inherited])

    @invariant()
    def plans_are_ordered_and_bounded(self):
        published = self.production.published
        assert len({plan.request_id for plan in published}) == len(published)
        for name, latest in self.production.plans.items():
            amendments = [plan.amendment for plan in published if plan.episode_id == name]
            assert amendments == list(range(len(amendments)))
            if not any(found.do == "reference" for found in latest.corrections):
                assert copy_depth(latest) <= 3
                assert all(found.wave < 8 for found in latest.render_jobs)

    @invariant()
    def a_placed_room_stays_put(self):
        for library in self.production.libraries.values():
            for building in library.buildings.values():
                for name, room in building.layout.items():
                    outline = (room.area, room.storey, room.x, room.y, room.width, room.depth, room.turns)
                    assert self.layouts.setdefault((building.id, name), outline) == outline


TestProductions = ProductionRun.TestCase
# A judge draws from its own seed, which makes shrinking take minutes and gain little.
TestProductions.settings = settings(max_examples=25, stateful_step_count=20, phases=[Phase.generate])
