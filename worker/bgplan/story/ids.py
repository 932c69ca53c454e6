"""The kinds of id."""

from typing import NewType

from bgplan.hashing import digest

# Upstream's, which hold for one revision only.
LocationId = str
ShotId = str

# Ours, which outlast revisions.
SetId = NewType("SetId", str)
BuildingId = NewType("BuildingId", str)
ChangeId = NewType("ChangeId", str)
CorrectionId = NewType("CorrectionId", str)
Fingerprint = NewType("Fingerprint", str)


def set_id(*source: object) -> SetId:
    return SetId(f"set_{digest(*source, length=12)}")


def building_id(*source: object) -> BuildingId:
    return BuildingId(f"building_{digest(*source, length=12)}")


def change_id(*source: object) -> ChangeId:
    return ChangeId(f"change_{digest(*source, length=12)}")
