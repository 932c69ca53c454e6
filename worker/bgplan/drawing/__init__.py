"""Laying rooms out, and drawing floor plans and sketches. The same input always gives the same bytes."""

from bgplan.drawing.arrangements import InFrame, in_frame, tidied, with_furniture, without_furniture
from bgplan.drawing.furnishing import as_built
from bgplan.drawing.layout import laid_out, layout_document, merged_layouts
from bgplan.drawing.notes import ENGLISH, KOREAN, Notes, Words
from bgplan.drawing.plan import floor_plan
from bgplan.drawing.rooms import Connection, Room
from bgplan.drawing.sketches import sketch

__all__ = [
    "ENGLISH",
    "KOREAN",
    "Connection",
    "InFrame",
    "Notes",
    "Room",
    "Words",
    "as_built",
    "floor_plan",
    "in_frame",
    "laid_out",
    "layout_document",
    "merged_layouts",
    "sketch",
    "tidied",
    "with_furniture",
    "without_furniture",
]
