"""What the review page adds to a floor plan."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from bgplan.messages.arrangement import Side
from bgplan.story.ids import SetId


@dataclass(frozen=True, slots=True)
class Words:
    storey: str  # with {} for its number
    basement: str  # likewise, counting down from 1
    initials: tuple[str, str, str, str]  # of the sides, in the order of SIDES
    camera: str
    leads_to: str
    area: str
    schematic: str


ENGLISH = Words(
    storey="Storey {}",
    basement="Basement {}",
    initials=("F", "R", "B", "L"),
    camera="camera facing Front, Right, Back or Left",
    leads_to="leads to that area",
    area="area, pointing to its front",
    schematic="Schematic, not to measure",
)
KOREAN = Words(
    storey="{}층",
    basement="지하 {}층",
    initials=("앞", "우", "뒤", "좌"),
    camera="카메라 방향 (앞, 우, 뒤, 좌)",
    leads_to="이어지는 구역",
    area="구역 번호 (뾰족한 쪽이 앞)",
    schematic="개략도이며 실측이 아닙니다",
)


@dataclass(frozen=True, slots=True)
class Notes:
    names: Mapping[SetId, str]
    cameras: Mapping[SetId, Collection[Side]] = field(default_factory=dict)  # the sides that shots face
    words: Words = ENGLISH
