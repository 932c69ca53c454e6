"""A folder of episodes, each NAME.json with its NAME.labels.json."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from pydantic import BaseModel, ConfigDict, StrictBool, ValidationError, model_validator

from bgplan.failures import EpisodeFailed
from bgplan.messages.documents import Time
from bgplan.messages.episode import Episode, RefUsage
from bgplan.messages.reading import read_episode
from bgplan.story.index import Story

_SUFFIX = ".labels.json"
_PROBLEMS_SHOWN = 5


class BadFolder(ValueError):
    """Names the file and what is wrong with it."""


class AcceptedReference(BaseModel):
    shot: str | None
    usage: RefUsage | None

    @model_validator(mode="after")
    def _both_or_neither(self) -> "AcceptedReference":
        if (self.shot is None) != (self.usage is None):
            raise ValueError("shot and usage must both be given, or both be null")
        return self


class Labels(BaseModel):
    model_config = ConfigDict(extra="allow")  # notes for readers, such as who labelled it

    indoor: dict[str, StrictBool] = {}
    buildings: list[list[str]] = []
    times: dict[int, Time] = {}
    sets: dict[str, str] = {}
    states: dict[str, str] = {}
    views: dict[str, str] = {}  # by shot: any name for the side of its set that it faces
    references: dict[str, list[AcceptedReference]] = {}

    @model_validator(mode="after")
    def _no_misspelt_key(self) -> "Labels":
        """It would leave its measure silently unscored."""
        for key in self.model_extra or {}:
            if meant := get_close_matches(key.lower(), Labels.model_fields, n=1, cutoff=0.8):
                raise ValueError(f"unknown key {key}; did you mean {meant[0]}?")
        return self


@dataclass(frozen=True, slots=True)
class LabelledEpisode:
    name: str
    episode: Episode
    labels: Labels


def read_folder(folder: Path) -> list[LabelledEpisode]:
    """Reads everything before anything is planned, so that a typo costs no model calls. A series comes in order."""
    if not folder.is_dir():
        raise BadFolder(f"{folder}: not a folder")
    paths = sorted(folder.glob(f"*{_SUFFIX}"))
    if not paths:
        raise BadFolder(f"{folder}: no labelled episodes; each is a NAME.json beside a NAME{_SUFFIX}")
    return sorted(map(_read_pair, paths), key=_place_in_series)


def _place_in_series(labelled: LabelledEpisode) -> tuple[str, int, int]:
    continuity = labelled.episode.continuity
    return (continuity.series, continuity.season, continuity.episode) if continuity else ("", 0, 0)


def unlabelled(folder: Path) -> list[Path]:
    episodes = (path for path in sorted(folder.glob("*.json")) if not path.name.endswith(_SUFFIX))
    return [path for path in episodes if not path.with_name(path.stem + _SUFFIX).exists()]


def _read_pair(labels_path: Path) -> LabelledEpisode:
    name = labels_path.name.removesuffix(_SUFFIX)
    episode_path = labels_path.with_name(f"{name}.json")
    try:
        episode = read_episode(episode_path.read_bytes())
        labels = Labels.model_validate_json(labels_path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    except OSError as error:
        raise BadFolder(f"{error.filename}: {error.strerror}") from None
    except EpisodeFailed as error:
        raise BadFolder(f"{episode_path}: {error}") from None
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, found['loc'])) or '$'}: {found['msg']}" for found in error.errors())
        raise _bad(labels_path, problems) from None
    if mismatches := list(_mismatches(labels, Story(episode))):
        raise _bad(labels_path, mismatches)
    return LabelledEpisode(name, episode, labels)


def _bad(path: Path, problems: Iterable[str]) -> BadFolder:
    found = list(problems)
    more = f"; and {len(found) - _PROBLEMS_SHOWN} more" if len(found) > _PROBLEMS_SHOWN else ""
    return BadFolder(f"{path}: {'; '.join(found[:_PROBLEMS_SHOWN])}{more}")


def _mismatches(labels: Labels, story: Story) -> Iterator[str]:
    grouped = Counter(place for building in labels.buildings for place in building)
    sources = [source.shot for accepted in labels.references.values() for source in accepted if source.shot is not None]
    scenes = {scene.index for scene in story.scenes}
    for key, places in (("indoor", labels.indoor), ("buildings", grouped)):
        yield from (f"{key}: the episode has no location {place}" for place in places if place not in story.locations)
    yield from (f"buildings: {place} is listed {count} times" for place, count in grouped.items() if count > 1)
    yield from (f"times: the episode has no scene {index}" for index in labels.times if index not in scenes)
    referred = dict.fromkeys([*labels.references, *sources])
    named = (("sets", labels.sets), ("states", labels.states), ("views", labels.views), ("references", referred))
    for key, shots in named:
        yield from (f"{key}: the episode has no shot {shot}" for shot in shots if shot not in story.shots)
