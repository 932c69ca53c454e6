"""`bgplan review` as a process."""

import re

from tests.support.daemon import Daemon
from tests.support.worker_process import BGPLAN, environment


class ReviewProcess(Daemon):
    """It is listening once it is made. `link` is the one that it printed."""

    def __init__(self, folder, *options, **settings):
        super().__init__([*BGPLAN, "review", "--port", "0", *options], folder / "review.log", environment(**settings))
        self.wait_until(lambda: re.search(r"Open \S+\n", self.output()))
        self.link = re.search(r"Open (\S+)", self.output())[1]
        self.url = self.link.partition("/?")[0]
        self.folder, self.settings = folder, settings
