"""`app.py`, with workers whose jobs a test can keep from ending, so that it never races them to a button.

A job does its work as usual. It then waits while the folder that `GATES` names has a file named after its pool.
"""

import os
import runpy
import time
from functools import partial
from pathlib import Path

from components.pools import Pools

GATES = "TOKENLOUPE_TEST_GATES"


def _then_wait(work, gate):
    result = work()
    while gate.exists():
        time.sleep(0.02)
    return result


def serve():
    run = Pools.run

    def gated(pools, pool, slots, work, **options):
        return run(pools, pool, slots, partial(_then_wait, work, Path(os.environ[GATES], pool)), **options)

    Pools.run = gated
    runpy.run_path("app.py", run_name="__main__")
