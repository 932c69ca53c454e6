"""The episode message. Validating one checks it in full and brings it to its clean form."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from itertools import chain, islice
from operator import attrgetter
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    PrivateAttr,
    SerializerFunctionWrapHandler,
    ValidationError,
    model_serializer,
    model_validator,
)

from bgplan.messages import cross_checks
from bgplan.messages.field_types import (
    Extra,
    FilledText,
    Id,
    IdGroup,
    IdOrNone,
    Index,
    Items,
    Kind,
    Names,
    Text,
    Version,
    clean_name,
    is_blank,
)
from bgplan.messages.limits import MAX_CONTAINERS, MAX_LOCATIONS, MAX_PINNED_IDS, MAX_PROPER_NOUNS, MAX_SCENES
from bgplan.messages.problems import Fault, Steps, faults_of, json_path, refuse

RefUsage = Literal["zoom_in_detail", "exact_background", "atmosphere_reference"]
_MOST_IGNORED, _MOST_KEYS_COMPARED = 20, 500


class Part(BaseModel):
    """A part of a message that people or other programs write."""

    # Errors are logged, and script text must not be.
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, sent: Any) -> Any:
        if not isinstance(sent, Mapping):
            return sent
        return {name: value for name, value in sent.items() if not cls._is_absent(name, value)}

    @classmethod
    def _is_absent(cls, name: str, value: object) -> bool:
        return is_blank(value)


class Location(Part):
    """A place where scenes are set."""

    short_id: Id = Field(
        validation_alias=AliasChoices(*cross_checks.LOCATION_ID_NAMES), description="Unique within the episode."
    )
    label: FilledText = Field(description="Its name in the script, in any language. Plans repeat it as it is.")
    description: Text = Field(
        default="",
        validation_alias=AliasChoices(*cross_checks.LOCATION_DESCRIPTION_NAMES),
        description="What it looks like.",
    )
    kind: Kind = Field(default=None, description="If given, it overrules the planner's own judgement.")


class Shot(Part):
    """A shot that was selected for rendering."""

    shot_index: Index = Field(description="Its place in the scene, where it is unique. Gaps are fine.")
    description: FilledText = Field(description="What the frame shows.")
    loc: IdOrNone = Field(
        default=None,
        validation_alias=AliasChoices(*cross_checks.SHOT_LOCATION_NAMES),
        description="A location's short_id. Defaults to the scene's primary_location; one of the two is required.",
    )
    extra: Extra = Field(
        default=None,
        description="Any JSON. It is copied, unread, to the shot's render job. "
        f"The whole message may hold {MAX_CONTAINERS:,} objects and arrays.",
    )

    @classmethod
    def _is_absent(cls, name: str, value: object) -> bool:
        return value == "" if name == "extra" else is_blank(value)


class Scene(Part):
    """A scene of the script. One without selected shots still helps to connect locations."""

    scene_index: Index = Field(description="Its place in the episode, where it is unique. Gaps are fine.")
    heading: Text = Field(default="", description="The scene heading, from which the time of day is read.")
    text: Text = Field(default="", description="The scene in full, action and dialogue.")
    primary_location: IdOrNone = Field(default=None, description="A location's short_id.")
    shots: Items[Shot]


class ReferencePin(Part):
    """Fixes the earlier shot that a shot starts from."""

    shot: Id = Field(description="A shot id: S9_Shot1 is shot_index 1 of scene_index 9.")
    source: IdOrNone = Field(description="An earlier shot's id, or null for no reference.")
    ref_usage: Annotated[RefUsage, BeforeValidator(clean_name)] | None = Field(
        default=None, description="Required with a source."
    )

    @classmethod
    def _is_absent(cls, name: str, value: object) -> bool:
        return name != "source" and is_blank(value)

    @model_validator(mode="after")
    def _usage_goes_with_source(self) -> Self:
        if self.source is None:
            vars(self)["ref_usage"] = None
        elif self.ref_usage is None:
            refuse([Fault(("ref_usage",), "is required when the pin has a source")])
        return self


class Pins(Part):
    """Decisions that the planner must keep."""

    together: Items[IdGroup] = Field(default=[], description="Sets of location ids that share a building group.")
    apart: Items[IdGroup] = Field(default=[], description="Sets of location ids of which no two share a group.")
    same_state: Items[IdGroup] = Field(default=[], description="Sets of shot ids that share one state of a set.")
    references: Items[ReferencePin] = []


class Continuity(Part):
    """An episode's place in a series, whose sets are drawn once for all its episodes."""

    series: Id = Field(description="The same for every episode of the series.")
    season: Index = Field(default=1, description="Story order is by season, and then by episode.")
    episode: Index = Field(description="Its number in the season, from 1.", json_schema_extra={"minimum": 1})
    follows: Index | None = Field(
        default=None,
        description="The episode of the same season to wait for. Left out, the one before; 0 or null for none.",
    )

    @property
    def predecessor(self) -> int:
        """0 for none."""
        return self.follows or 0 if "follows" in self.model_fields_set else self.episode - 1

    @classmethod
    def _is_absent(cls, name: str, value: object) -> bool:
        return is_blank(value) and not (name == "follows" and value is None)

    @model_validator(mode="after")
    def _follows_an_earlier_one(self) -> Self:
        if self.episode < 1:
            refuse([Fault(("episode",), "must be 1 or more")])
        if self.predecessor >= self.episode:
            refuse([Fault(("follows",), "must be below `episode`")])
        return self

    @model_serializer(mode="wrap")
    def _as_sent(self, dump: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]  # noqa: ANN202 - a return type would replace the schema
        """A null `follows` says something else than a missing one."""
        sent = {"follows": self.follows} if "follows" in self.model_fields_set else {}
        return {name: value for name, value in dump(self).items() if name != "follows"} | sent


class Episode(Part):
    """An episode whose shots are selected and whose backgrounds are to be planned."""

    schema_version: Version = 1
    episode_id: Id = Field(description="The same for every revision of the episode.")
    revision: Index = Field(default=1, description="Raise it with each edit, or to have the episode planned again.")
    visual_world_rules: Text = Field(default="", description="Period, place and look, for every image.")
    proper_nouns: Names = Field(
        default=[],
        description="Names to keep out of text for the image model.",
        json_schema_extra={"maxItems": MAX_PROPER_NOUNS},
    )
    locations: Items[Location] = Field(json_schema_extra={"maxItems": MAX_LOCATIONS})
    scenes: Items[Scene] = Field(json_schema_extra={"maxItems": MAX_SCENES})
    pins: Pins = Field(default=Pins(), description=f"At most {MAX_PINNED_IDS:,} ids in all; a reference counts as two.")
    continuity: Continuity | None = Field(default=None, description="Without it, the episode is a series of one.")
    _ignored: list[str] = PrivateAttr(default=[])

    @property
    def ignored(self) -> list[str]:
        """A sentence for each key that was passed over, although its sender seems to have meant something by it."""
        return self._ignored

    @model_validator(mode="wrap")
    @classmethod
    def _checked_as_a_whole(cls, given: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        sent = cross_checks.members(given) or {}
        # Another version's fields would give only misleading errors, and too many parts are not worth reading.
        refuse(cross_checks.version_faults(sent))
        refuse(cross_checks.size_faults(sent))
        try:
            episode = validate(given)
        except ValidationError as error:
            refuse(chain(faults_of(error), cross_checks.consistency_faults(sent)))
            raise
        refuse(cross_checks.consistency_faults(sent))
        # Equal episodes must dump alike, because request_id is a hash of the dump. The model is frozen, hence vars().
        vars(episode).update(
            locations=sorted(episode.locations, key=attrgetter("short_id")),
            scenes=sorted(map(_with_shots_settled, episode.scenes), key=attrgetter("scene_index")),
        )
        if episode is not given:
            episode._ignored = list(islice(_stray_pins(sent), _MOST_IGNORED))
        return episode


_FIELDS = {name for part in (Episode, Location, Scene, Shot) for name in part.model_fields} - {"pins"}


def shot_id(scene_index: int, shot_index: int) -> str:
    return f"S{scene_index}_Shot{shot_index}"


def _with_shots_settled(scene: Scene) -> Scene:
    """The scene with its shots in order, each naming its own location."""
    shots = [shot if shot.loc else shot.model_copy(update={"loc": scene.primary_location}) for shot in scene.shots]
    return scene.model_copy(update={"shots": sorted(shots, key=attrgetter("shot_index"))}) if shots else scene


def _stray_pins(sent: Mapping[str, Any]) -> Iterator[str]:
    """Keys that look like misspelt or misplaced pins."""
    kinds = list(Pins.model_fields)
    for key in islice(cross_checks.members(sent.get("pins")) or (), _MOST_IGNORED + len(kinds)):
        if key not in kinds:
            kind = _resembling(key, kinds) or " or ".join(kinds)
            yield f"{json_path(('pins', str(key)))} is no pin, and is ignored. Did you mean {kind}?"
    parts: list[tuple[Steps, Mapping[str, Any]]] = [((), sent)]
    for name in ("locations", "scenes"):
        parts += cross_checks.parts(sent, (), name)
    parts += [shot for steps, part in parts[1:] for shot in cross_checks.parts(part, steps, "shots")]
    meanings: dict[object, str | None] = dict.fromkeys(_FIELDS)
    for steps, part in parts:
        for key, value in part.items():
            if key not in meanings and len(meanings) < _MOST_KEYS_COMPARED:
                meanings[key] = _resembling(key, ["pins", "corrections", *kinds])
            if value and (meant := meanings.get(key)) and (steps, key) != ((), "pins"):
                place = (
                    "a corrections message"
                    if meant == "corrections"
                    else "$.pins"
                    if meant == "pins"
                    else f"$.pins.{meant}"
                )
                yield f"{json_path((*steps, str(key)))} is ignored. Did you mean {place}?"


def _resembling(key: object, names: list[str]) -> str | None:
    return next(iter(get_close_matches(str(key)[:40].strip().lower(), names, n=1, cutoff=0.82)), None)
