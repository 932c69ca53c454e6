"""The plan message."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from bgplan.messages.arrangement import Arrangement, Side
from bgplan.messages.corrections import StandingCorrection
from bgplan.messages.documents import ClassifyDocument, DependencyDocument, PlanDocument, Time
from bgplan.messages.episode import Continuity, Location

Stage = Literal["classify", "plan", "dependency"]
STAGES: tuple[Stage, ...] = ("classify", "plan", "dependency")
JudgeName = Literal["model", "rules"]
JobKind = Literal["floor_plan", "chain_bg", "shot"]
Via = Literal["door", "stairs", "vehicle", "same_room", "own_exterior", "street"]

NOTICE_CODES = {
    "scene_without_text": "The scenes have no text, so they can show no connection or change of state.",
    "grouping_disagreement": "Only one of classify and plan puts the locations in one building; they stay apart.",
    "link_rejected": "A claimed connection was not applied: no such quote, or a street that serves another building.",
    "wording_removed": "A sentence or phrase with banned wording was left out of the subject's text.",
    "not_english": "Text for the image model is not in English.",
    "places_defaulted": "No usable answer: the locations count as outdoor, each on its own.",
    "connections_defaulted": "No usable answer for scenes of these locations: those scenes link nothing.",
    "changes_defaulted": "No usable answer for scenes of these locations: a change in those scenes may be missing.",
    "states_defaulted": "No usable answer: the locations get one state per heading time.",
    "references_defaulted": "No usable answer: the shots count as medium shots with people, and as no zoom.",
    "state_guessed": "The judge named no state for these shots, so they show their location's set as it stood.",
    "pin_applied": "A pin of the episode settled this.",
    "no_previous_plan": "A revision was planned afresh, for want of a previous plan that could be carried over.",
    "large_redo": "Over a quarter of the images are made again.",
    "set_differs": "These sets keep their pictures of release 0.1, and look otherwise in the rest of the series.",
    "series_gap": "The episode that this one follows had no plan, so what it does to the sets is not shown yet.",
    "series_changed": "The episode was planned again, because another episode changed what it shows.",
    "lasting_change": "The story changes the set for good, so later episodes show that too.",
    "correction_lapsed": "A correction is dormant: its subject is missing, or it can't hold in this revision.",
    "sketches_left_out": "With its sketches, the plan would be too large for the broker.",
    "key_ignored": "A key of the episode was ignored: a misspelt or misplaced pin.",
    "reference_retargeted": "First release only: a reference was moved to a shot of the right state.",
    "reference_weakened": "First release only: a reference got a weaker usage.",
    "reference_dropped": "First release only: the only shot of a building group lost its reference.",
}


class Link(BaseModel):
    """A connection between two locations, with the line of the script that shows it."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    from_: str = Field(alias="from")
    to: str
    via: Via
    scene_index: int
    quote: str


class _Job(BaseModel):
    id: str = Field(description="The id of the floor plan, background or shot.")
    needs: list[str] = Field(description="The jobs whose images this one takes as input.")
    wave: int = Field(description="0 with no needs, else one more than the latest need's. A wave can run in parallel.")
    fingerprint: str = Field(description="Changes exactly when the image must be redone.")
    inherits: list[str] = Field(
        default=[], description="Fingerprints of earlier plans' images that this one starts from. See `inherited`."
    )
    status: Literal["new", "kept", "reused"] | None = Field(default=None, description="Its image's part of `images`.")
    sketch: str | None = Field(default=None, description="A key of `sketches`: a grey view of what is in frame.")
    supplied: bool = Field(
        default=False, description="A person gave this image. If it is not in the image store, fail: never draw it."
    )


class AssetJob(_Job):
    """A floor plan or background. Its description is in the plan document, under the same id."""

    kind: Literal["floor_plan", "chain_bg"]
    svg: str | None = Field(default=None, description="A floor plan's image itself: rasterise it, and call no model.")


class ShotJob(_Job):
    """A selected shot."""

    kind: Literal["shot"]
    description: str
    location_id: str
    time: Time
    state: str = Field(description="Equal for shots that show one set at one time and in one condition.")
    set_id: str = Field(default="", description="One of the message's sets.")
    side: Side | None = Field(default=None, description="The side of the set that it faces, or null if that is open.")
    setting: str = Field(default="", description="What it shows of the set that no background among its needs does.")
    resembles: str | None = Field(
        default=None, description="The fingerprint of this place in another episode: a guide, if you have the image."
    )
    extra: Any = Field(default=None, description="The shot's extra, unread; null if it had none.")


RenderJob = Annotated[AssetJob | ShotJob, Field(discriminator="kind")]


class PlanSet(BaseModel):
    """One physical space that one empty background can show."""

    id: str = Field(description="Stable over revisions and a series.")
    name: str
    location_ids: list[str] = Field(description="The locations that have a shot in it.")
    building_group: str = Field(description="Empty if no location of this episode is in its building.")
    indoor: bool
    look: str = Field(description="Its materials, colours and character.")
    first_episode: int | None = Field(description="In a series, the episode that brought it in.")
    arrangement: Arrangement | None = Field(default=None, description="Null for a set that has no sides.")


class PlanChange(BaseModel):
    """Something that the story does to a set. Every later shot of that set shows it, until another change ends it."""

    id: str = Field(description="What `dismiss` takes. It is stable over revisions.")
    set_id: str
    scene_index: int
    text: str = Field(description="What there is to see afterwards.")
    quote: str = Field(description="The words of the script, a shot or a location that tell of it.")
    lasting: bool = Field(description="Whether it outlives the episode.")
    ends: list[str] = Field(description="The ids of the changes that it undoes, of this episode or an earlier one.")


class EarlierChange(PlanChange):
    """A lasting change of an earlier episode, whose scene and words `scene_index` and `quote` are."""

    episode_id: str


class Inherited(BaseModel):
    """An image of an earlier plan."""

    episode_id: str
    id: str = Field(description="Its job's id in that plan.")
    kind: Literal["floor_plan", "chain_bg"]
    description: str = Field(description="To draw it from, for a consumer that lacks the image.")
    supplied: bool = Field(default=False, description="As for a job: a person gave it, so never draw it.")


class Images(BaseModel):
    """The bill, in distinct images."""

    total: int
    new: int
    kept: int = Field(description="From an earlier plan of this episode.")
    reused: int = Field(description="From other episodes of the series.")
    free: int = Field(default=0, description="How many of `new` need no model.")


class Notice(BaseModel):
    """A disagreement, correction or default."""

    code: str = Field(
        description="One of x-codes. Later releases may add codes.", json_schema_extra={"x-codes": dict(NOTICE_CODES)}
    )
    message: str
    subjects: list[str] = Field(description="Ids of locations, shots, backgrounds, scenes (S12), changes or episodes.")


class StageProvenance(BaseModel):
    model: str | None = Field(description="Null under the rules judge.")
    prompt_version: str
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0


class InputHashes(BaseModel):
    """Hashes of the episode's parts, which tell what differs between two revisions."""

    visual_world_rules: str = ""
    locations: dict[str, str] = {}
    scenes: dict[str, str] = {}
    shots: dict[str, str] = {}


class Provenance(BaseModel):
    """Who judged, and what the attempt that made this plan cost. Stored answers cost nothing."""

    judge: JudgeName
    stages: dict[Stage, StageProvenance] = {}
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0
    carried_from: str | None = Field(default=None, description="The request_id of the plan that was carried over.")
    input_hashes: InputHashes = InputHashes()
    judgements: dict[str, JsonValue] = Field(
        default={},
        description="The planner's own record, for the next revision. Its form is not part of this contract.",
    )


class Plan(BaseModel):
    """All that the render stage needs for one episode."""

    schema_version: Literal[1] = 1
    episode_id: str
    revision: int
    request_id: str = Field(description="Also the AMQP message_id. A repeat of a plan has the same one.")
    visual_world_rules: str
    locations: list[Location]
    classify: ClassifyDocument
    plan: PlanDocument
    dependency: DependencyDocument
    links: list[Link]
    render_jobs: list[RenderJob] = Field(description="Each job after those that it needs.")
    degraded: bool = Field(description="Whether any judgement took its default.")
    notices: list[Notice]
    provenance: Provenance
    sets: list[PlanSet] = []
    images: Images | None = None
    inherited: dict[str, Inherited] = Field(default={}, description="By fingerprint, each image that a job inherits.")
    continuity: Continuity | None = None
    library: JsonValue = Field(default=None, description="The entries of the library. Their form is private.")
    corrections: list[StandingCorrection] = []
    dormant_corrections: list[StandingCorrection] = Field(
        default=[], description="Those whose subject is missing from this revision. Each holds again when that returns."
    )
    changes: list[PlanChange] = Field(default=[], description="This episode's, in story order.")
    earlier_changes: list[EarlierChange] = Field(default=[], description="What its sets enter with.")
    sketches: dict[str, str] = Field(default={}, description="Each sketch once, as SVG.")
    amendment: int = Field(
        default=0, description="Rises with every new plan of the episode. Order plans by revision, then by this."
    )
