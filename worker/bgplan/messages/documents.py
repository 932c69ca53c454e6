"""The three stage documents inside a plan message: classify, plan and dependency."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from bgplan.messages.arrangement import Side
from bgplan.messages.episode import RefUsage

Time = Literal["day", "dusk", "night", "dawn", "none"]
KeepKind = Literal["environment", "static_prop"]
SNAKE_CASE = r"^[a-z][a-z0-9]*(_[a-z0-9]+)*$"
Id = Annotated[str, Field(json_schema_extra={"pattern": SNAKE_CASE})]
Rationale = Annotated[str, Field(description="Why, in Korean.")]


class Member(BaseModel):
    loc_id: str
    label: str
    shot_count: int
    is_indoor: bool


class BuildingGroup(BaseModel):
    """Locations that belong to one structure."""

    group_id: Id
    members: list[Member]
    anchor_loc: str = Field(description="The indoor member with most shots, or the outdoor one if none is indoor.")
    kind: Literal["chain_bg", "prev_shot_ref"] = Field(
        description="chain_bg with an indoor member and 3 or more shots."
    )
    rationale: Rationale


class ClassifyDocument(BaseModel):
    """Every location that has shots, in exactly one building group."""

    building_groups: list[BuildingGroup]


class LayoutRoom(BaseModel):
    """A rectangle, in whole centimetres."""

    set_id: str
    area: int = Field(description="Its number on the floor plan.")
    storey: int
    x: int
    y: int
    width: int
    depth: int


class LayoutDoor(BaseModel):
    """A known connection between two sets, stairs included."""

    sets: list[str] = Field(min_length=2, max_length=2)
    touching: bool = Field(description="Whether the two rooms meet there. If not, the door bears the other's number.")


class FloorPlanLayout(BaseModel):
    rooms: list[LayoutRoom]
    doors: list[LayoutDoor]


class FloorPlan(BaseModel):
    """The layout drawing of one chain_bg building group."""

    id: Id
    building_group: Id = Field(description="A group_id of the classify document.")
    primary_location_id: str
    location_ids: list[str]
    shot_count: int
    rationale: Rationale
    description: str = Field(description="For those who would rather have an image model draw it.")
    layout: FloorPlanLayout | None = Field(default=None, description="Null for one that code did not draw.")


class ChainBackground(BaseModel):
    """One side of a set in one state, at one location. Entries of one state and side have one fingerprint."""

    id: Id
    floor_plan_id: Id
    location_id: str
    scenes: list[int] = Field(description="Ascending.")
    shot_ids: list[str]
    kind: Literal["anchor_root", "anchor_state"] = Field(description="anchor_root exactly when parent_id is empty.")
    parent_id: str = Field(description="An earlier background of the same floor plan to start from, or empty.")
    time: Time
    rationale: Rationale
    description: str = Field(description="The empty set to render. It stands alone.")
    set_id: str = Field(default="", description="One of the message's sets.")
    area: int = Field(default=0, description="Its number on the floor plan, or 0 for a set of another building.")
    side: Side | None = Field(default=None, description="Null for a set that has no arrangement.")


class PrevShotOnly(BaseModel):
    """A location that gets no background of its own."""

    location_id: str
    kind: Literal["single_shot", "low_freq_2", "outdoor_3+"] = Field(description="By its building group's shot total.")
    shot_count: int = Field(description="This location's own shots.")
    rationale: Rationale


class PlanDocument(BaseModel):
    """The floor plans and backgrounds to render, and the locations that do without."""

    floor_plans: list[FloorPlan]
    chain_bg_groups: list[ChainBackground]
    prev_shot_only: list[PrevShotOnly]
    floor_plan_order: list[Id] = Field(description="Busiest first.")
    chain_bg_order: list[Id] = Field(description="Each background after its parent.")
    rationale_summary: Rationale


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid")


class KeepElement(_Closed):
    label: str = Field(description="A thing to carry over, in common nouns. Never a person or a body.")
    kind: KeepKind


class LocationRef(_Closed):
    """The earlier shot whose image this one starts from."""

    scene_index: int
    shot_index: int
    reason: str
    ref_usage: RefUsage = Field(
        description="zoom_in_detail: a tighter framing of that very moment. exact_background: that set, at another "
        "moment. atmosphere_reference: its light and palette, without its layout."
    )
    ignore_elements: str = Field(description="What to leave out of that image, or empty. No condition or instruction.")
    keep_elements: list[KeepElement]


class Dependency(_Closed):
    scene_index: int
    shot_index: int
    location_refs: list[LocationRef] = Field(max_length=1)


class DependencyDocument(_Closed):
    """Every selected shot once, in story order."""

    dependencies: list[Dependency]
