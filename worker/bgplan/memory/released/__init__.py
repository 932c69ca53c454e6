"""Opens the plans of release 0.1, whose records are of version 1 or 2. Nothing else knows those forms."""

from bgplan.memory.released.opening import opened_release

__all__ = ["opened_release"]
