"""`bgplan`, but for one thing: the process stops dead on reaching a given function for a given episode."""

import inspect
import os
import pkgutil
import signal
import sys

from structlog.contextvars import get_contextvars

from bgplan.commands import main
from bgplan.logs import log


def stalling_at(function, episode_id):
    """The `program` of a WorkerProcess. It logs `stalled`. `function` is such as bgplan.store.outbox.add."""
    return sys.executable, "-P", __file__, function, episode_id


def _stall_at(function, episode_id):
    home, _, name = function.rpartition(".")
    owner = pkgutil.resolve_name(home)
    original = inspect.getattr_static(owner, name)

    def stalling(*args, **kwargs):
        if get_contextvars().get("episode_id") == episode_id:
            log.info("stalled")
            os.kill(os.getpid(), signal.SIGSTOP)
            signal.pause()  # This thread may run on for a moment before the others are stopped.
        return original(*args, **kwargs)

    setattr(owner, name, stalling)


if __name__ == "__main__":
    _stall_at(sys.argv.pop(1), sys.argv.pop(1))
    main()
