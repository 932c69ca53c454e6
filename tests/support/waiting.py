"""Waiting for a condition."""

import time

PATIENCE = 240  # Only a failing test waits it out, so it is long enough for a busy machine.


def wait_until(condition, seconds=PATIENCE, describe=lambda: ""):
    """Returns the condition's first true value."""
    deadline, used = time.monotonic() + seconds, time.process_time()
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still not so after {seconds} s\n{describe()}")
        # Asking a costly condition again and again would starve the process that it waits for.
        time.sleep(min(0.5, 0.02 + 5 * (time.process_time() - used)))
        used = time.process_time()
    return value
