"""What differs between SQLite and PostgreSQL."""

from typing import NamedTuple, Protocol

from sqlalchemy import Connection, Engine


class Unusable(Exception):
    """Why the database can't serve, where the driver would see nothing wrong."""


class Risk(NamedTuple):
    """A way in which a working store may lose what it holds."""

    detail: str
    remedy: str


class Backend(Protocol):
    name: str
    location: str  # without credentials
    engine: Engine
    threads: int
    patience_seconds: float | None  # for one transaction

    def create_if_missing(self, *, even_if_empty: bool) -> None: ...

    def begin(self, connection: Connection, *, writing: bool) -> None:
        """A reader sees one moment throughout. A writer's commit survives a power cut."""

    def lock_schema(self, connection: Connection) -> None:
        """Keeps other processes from migrating until the transaction ends."""

    def verify(self, connection: Connection) -> None:
        """Raises Unusable if the database finds itself damaged. It may read every page."""

    def risks(self, connection: Connection) -> list[Risk]: ...

    def is_damage(self, error: BaseException) -> bool: ...

    def explain(self, error: BaseException) -> str:
        """The driver's error in one line, which names the cause and quotes no data."""

    def hang_up(self) -> None:
        """Frees the threads that wait for a server which does not answer."""
