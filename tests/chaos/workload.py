"""The messages of a run, each with the outcome that it must have."""

import json
import re
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace

from bgplan.messages.limits import MAX_SHOTS
from tests.support.episodes import generated, of_series

REFUSED, CHATTED_AT = "chaos-refused", "chaos-chatted"
FIRE = "Fire guts the store room."
NEW_LOOK = "Green tiles from floor to ceiling."
NEW_TIME = "dusk"
_REVISIONS, _SEASON = 4, 5
_REWORDED_LOCATION = "L04"  # A season has it from its third episode on.


@dataclass(frozen=True)
class Submission:
    episode_id: str
    body: bytes
    reason: str | None = None  # of its dead letter; None for a good message
    revision: int = 1
    # For corrections: makes their list from the plan that they correct. They have no body until `based_on` that.
    corrections_of: Callable[[dict], list[dict]] | None = None

    @property
    def name(self):
        if self.corrections_of:
            return f"{self.episode_id} corrections"
        return self.episode_id if self.revision == 1 else f"{self.episode_id} revision {self.revision}"

    def based_on(self, plan):
        message = {"episode_id": self.episode_id, "based_on": plan["request_id"]}
        return replace(self, body=json.dumps(message | {"corrections": self.corrections_of(plan)}).encode())


@dataclass(frozen=True)
class Season:
    """Either of the two late messages alters what the third episode and those after it show, and no other."""

    episodes: list[Submission]
    fire: Submission | None  # a revision of the second episode
    rewording: Submission | None  # corrections of the fourth

    @property
    def messages(self):
        return [*self.episodes, *filter(None, (self.fire, self.rewording))]

    @property
    def touched(self):
        return self.episodes[2:] if self.fire or self.rewording else []


@dataclass
class Workload:
    singles: list[Submission]
    bad: list[Submission]
    # Each episode's revisions, in order. The last is sent once all else is planned, to show what the store kept.
    revised: list[list[Submission]] = field(default_factory=list)
    corrected: list[list[Submission]] = field(default_factory=list)  # an episode, corrections, and such a last revision
    seasons: list[Season] = field(default_factory=list)

    @property
    def good(self):
        """In the order of a clean run."""
        groups = (self.singles, *self.revised, *self.corrected, *(season.messages for season in self.seasons))
        return [submission for group in groups for submission in group]

    @property
    def follow_ups(self):
        """They are in no wave: each is sent once its episode has a plan."""
        of_seasons = (late for season in self.seasons for late in season.messages[_SEASON:])
        return [*(corrections for _, corrections, _ in self.corrected), *of_seasons]

    @property
    def closing(self):
        return [messages[-1] for messages in (*self.revised, *self.corrected)]

    def waves(self, count, rng):
        """One for each fault, so that the work cannot run out before the faults do."""
        waves = [self.singles[start::count] for start in range(count)]
        for submission in (*self.bad, *(episode for episode, _, _ in self.corrected)):
            _slip_in(rng.choice(waves), [submission], rng)
        for season in self.seasons:
            _slip_in(rng.choice(waves), rng.sample(season.episodes, _SEASON), rng)
        for *revisions, _ in self.revised:
            if rng.random() < 0.5:  # Together and in any order, so that several workers race.
                _slip_in(rng.choice(waves), rng.sample(revisions, len(revisions)), rng)
            else:  # One after another, and then the first again, late.
                sent = [*revisions, revisions[0]]
                for submission, wave in zip(sent, sorted(rng.choices(range(count), k=len(sent))), strict=True):
                    waves[wave].append(submission)
        return waves


def name_in(request):
    """Every prompt of a generated episode holds its id."""
    return re.search(r"chaos-\w+", request["messages"][-1]["content"])[0]


def workload(messages, rng, revised_share=0, corrected_share=0, series_share=0):
    revised, corrected = int(messages * revised_share) // _REVISIONS, int(messages * corrected_share) // 3
    seasons = [_season(number) for number in range(int(messages * series_share) // (_SEASON + 1))]
    in_seasons = sum(len(season.messages) for season in seasons)
    episodes = [
        generated(f"chaos-{number:03}", shots=rng.randint(4, 12), locations=rng.randint(2, 4))
        for number in range(messages - revised * (_REVISIONS - 1) - corrected * 2 - in_seasons)
    ]
    return Workload(
        singles=[_submission(episode) for episode in episodes[revised + corrected :]],
        bad=_bad_episodes(),
        revised=[list(_revisions(episode, rng)) for episode in episodes[:revised]],
        corrected=[_corrected(episode, rng) for episode in episodes[revised : revised + corrected]],
        seasons=seasons,
    )


def _season(series):
    """Of every four seasons, one has both late messages, two have one of them, and one has neither."""
    episodes = [of_series(f"s{series}", number, f"chaos-s{series}e{number}") for number in range(1, _SEASON + 1)]
    burning = deepcopy(episodes[1]) | {"revision": 2}
    burning["scenes"][1]["text"] += f" {FIRE}"
    return Season(
        [_submission(episode) for episode in episodes],
        fire=_submission(burning) if series % 4 < 2 else None,
        rewording=Submission(episodes[3]["episode_id"], b"", corrections_of=_rewording) if series % 2 == 0 else None,
    )


def _rewording(plan):
    [set_id] = [place["id"] for place in plan["sets"] if _REWORDED_LOCATION in place["location_ids"]]
    return [{"do": "describe", "id": set_id, "text": NEW_LOOK}]


def _corrected(episode, rng):
    first, second, *_ = _revisions(episode, rng)
    return [first, Submission(first.episode_id, b"", corrections_of=_of_two_shots), second]


def _of_two_shots(_plan):
    return [{"do": "time", "shots": ["S1_Shot2"], "value": NEW_TIME}, {"do": "redo", "id": "S2_Shot1"}]


def _revisions(episode, rng):
    """Each edits one shot of the one before."""
    for revision in range(1, _REVISIONS + 1):
        yield _submission(episode | {"revision": revision})
        episode = deepcopy(episode)
        rng.choice(rng.choice(episode["scenes"])["shots"])["description"] += f" Lamp {revision} is lit."


def _bad_episodes():
    return [
        Submission("chaos-cut", _submission(generated("chaos-cut")).body[:200], "invalid_episode"),
        _submission(generated("chaos-nowhere") | {"locations": []}, "invalid_episode"),
        _submission(generated("chaos-future") | {"schema_version": 2}, "invalid_episode"),
        _submission(generated("chaos-huge", shots=MAX_SHOTS + 1), "too_large"),
        _submission(generated(REFUSED, shots=2, locations=1), "model_refused"),
        _submission(generated(CHATTED_AT, shots=2, locations=1), "model_output_invalid"),
    ]


def _slip_in(wave, submissions, rng):
    place = rng.randrange(len(wave))
    wave[place:place] = submissions


def _submission(episode, reason=None):
    return Submission(episode["episode_id"], json.dumps(episode).encode(), reason, episode.get("revision", 1))
