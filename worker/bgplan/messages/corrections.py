"""The corrections message: what an art director changes in a plan."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from bgplan.messages.arrangement import LONGEST_THING_NAME, MOST_THINGS, PASSAGES, SIDES, SPOTS, Arrangement
from bgplan.messages.documents import Time
from bgplan.messages.episode import Part, RefUsage
from bgplan.messages.field_types import Id, IdOrNone, Items, Text, Version, clean_id, clean_name, is_blank
from bgplan.messages.limits import MAX_CORRECTION_TEXT, MAX_CORRECTIONS
from bgplan.messages.problems import Fault, refuse

Action = Literal[
    "together",
    "apart",
    "same_state",
    "reference",
    "alone",
    "same_set",
    "own_set",
    "known_set",
    "indoor",
    "time",
    "new_state",
    "describe",
    "redo",
    "move",
    "dismiss",
    "side",
    "arrange",
    "use_image",
    "rejudge",
    "withdraw",
]
REQUIRED_FIELDS: dict[Action, tuple[str, ...]] = {
    "together": ("locations",),
    "apart": ("locations",),
    "same_state": ("shots",),
    "reference": ("shot", "source"),
    "alone": ("location",),
    "same_set": ("locations",),
    "own_set": ("locations",),
    "known_set": ("id", "value"),
    "indoor": ("location", "value"),
    "time": ("shots", "value"),
    "new_state": ("shots", "text"),
    "describe": ("id", "text"),
    "redo": ("id",),
    "move": ("shots", "id"),
    "dismiss": ("id",),
    "side": ("shots", "value"),
    "arrange": ("id", "arrangement"),
    "use_image": ("id", "value"),
    "rejudge": (),
    "withdraw": ("id",),
}
PAIRING: tuple[Action, ...] = ("together", "apart", "same_state", "same_set")  # these need two ids
_SHA_256 = re.compile(r"[0-9a-f]{64}")


def _word(value: object) -> str:
    return clean_name(value).lower()


def _value(value: object) -> object:
    return value if isinstance(value, bool) else None if is_blank(value) else clean_id(value)


class Correction(Part):
    """One decision. `do` says which of the other fields it takes."""

    do: Annotated[Action, BeforeValidator(_word)]
    locations: Items[Id] = Field(default=[], description="Location ids. For rejudge, none means all.")
    location: IdOrNone = None
    shots: Items[Id] = Field(default=[], description="Shot ids, such as S4_Shot1.")
    shot: IdOrNone = None
    source: IdOrNone = Field(default=None, description="An earlier shot's id, or null for no reference.")
    ref_usage: Annotated[RefUsage, BeforeValidator(_word)] | None = Field(
        default=None, description="Required with a source."
    )
    id: IdOrNone = Field(default=None, description="Of a set, a render job, a change or a correction.")
    value: Annotated[bool | str | None, BeforeValidator(_value)] = Field(
        default=None,
        description="For indoor, a boolean; for time, a time of day; for known_set, a set's id or null; "
        "for side, a side or null; for use_image, the SHA-256 of a PNG in the image store.",
    )
    text: Text = Field(default="", description="For the image model.", max_length=MAX_CORRECTION_TEXT)
    arrangement: Arrangement | None = Field(default=None, description="Its size, storey and doors are not read.")

    @classmethod
    def _is_absent(cls, name: str, value: object) -> bool:
        return name not in ("source", "value") and is_blank(value)

    @model_validator(mode="before")
    @classmethod
    def _rejudges_what_was_meant(cls, sent: Any) -> Any:
        """A misspelt `locations` would have the whole episode drawn again."""
        if isinstance(sent, Mapping) and str(sent.get("do")).strip().lower() == "rejudge":
            strays = [str(key) for key, value in sent.items() if key not in ("do", "locations") and not is_blank(value)]
            refuse(Fault((key,), "is no field of rejudge, which takes only `locations`") for key in strays)
        return sent

    @model_validator(mode="after")
    def _has_its_fields(self) -> Self:
        if self.do in ("time", "side", "use_image") and isinstance(self.value, str):
            vars(self)["value"] = self.value.lower()
        refuse(self._faults())
        return self

    def _faults(self) -> Iterator[Fault]:
        fewest = 2 if self.do in PAIRING else 1
        for name in REQUIRED_FIELDS[self.do]:
            if name not in self.model_fields_set:
                yield Fault((name,), f"is required for {self.do}")
            elif name in ("locations", "shots") and len(set(getattr(self, name))) < fewest:
                yield Fault((name,), f"must hold at least {fewest} different ids" if fewest > 1 else "is empty")
            elif name == "value" and (expected := self._expected_value()):
                yield Fault((name,), f"must be {expected}")
        if self.do == "reference" and self.source and not self.ref_usage:
            yield Fault(("ref_usage",), "is required with a source")
        if self.do == "arrange" and self.arrangement:
            yield from _arrangement_faults(self.arrangement)

    def _expected_value(self) -> str | None:
        if self.do == "indoor" and not isinstance(self.value, bool):
            return "true or false"
        if self.do == "time" and self.value not in get_args(Time):
            return f"one of {', '.join(get_args(Time))}"
        if self.do == "side" and self.value not in (*SIDES, None):
            return f"one of {', '.join(SIDES)}, or null"
        if self.do == "use_image" and not _SHA_256.fullmatch(str(self.value)):
            return "a SHA-256, as 64 hexadecimal digits"
        return "a set's id, or null" if self.do == "known_set" and isinstance(self.value, bool) else None


def _arrangement_faults(arrangement: Arrangement) -> Iterator[Fault]:
    for spot in SPOTS:
        things = arrangement.at(spot)
        if sum(thing.kind not in PASSAGES for thing in things) > MOST_THINGS:
            yield Fault(("arrangement", spot), f"holds more than {MOST_THINGS} things besides doors and stairs")
        for position, thing in enumerate(things):
            if not 0 < len(thing.name.strip()) <= LONGEST_THING_NAME or not thing.name.isprintable():
                yield Fault(
                    ("arrangement", spot, position, "name"), f"must be one line of 1 to {LONGEST_THING_NAME} characters"
                )


class Corrections(Part):
    """Corrections of one plan. They are applied together or not at all."""

    schema_version: Version = 1
    episode_id: Id
    based_on: Id = Field(description="The request_id of the plan that was reviewed. The ids here are that plan's.")
    corrections: Items[Correction] = Field(json_schema_extra={"minItems": 1, "maxItems": MAX_CORRECTIONS})

    @model_validator(mode="after")
    def _is_neither_empty_nor_endless(self) -> Self:
        if not 1 <= len(self.corrections) <= MAX_CORRECTIONS:
            message = f"holds {len(self.corrections):,} corrections; a message takes 1 to {MAX_CORRECTIONS:,}"
            refuse([Fault(("corrections",), message)])
        return self


class StandingCorrection(BaseModel):
    """A correction that has not been withdrawn, with this plan's ids. Fields that its kind doesn't take are empty."""

    id: str = Field(description="What `withdraw` takes.")
    do: str
    locations: list[str] = []
    shots: list[str] = []
    source: str | None = None
    ref_usage: RefUsage | None = None
    target: str | None = Field(default=None, description="The set, render job or change that it names.")
    value: bool | str | None = None
    text: str = ""
    arrangement: Arrangement | None = None
    episode_id: str = Field(default="", description="The episode on whose plan it was made.")
    displaced: list[str] = Field(default=[], description="The fingerprints that withdrawing it may bring back.")
