"""Work that goes on without a connection, such as training. Any page of the visitor's finds it in the workspace."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tokenloupe.errors import OptionError, TokenloupeError
from tokenloupe.progress import latest

from .visit import Visit


class BackgroundJob:
    def __init__(self, visit: Visit, what: str, asked: Any) -> None:
        self.what = what
        self.asked = asked
        """The request, so that a page can tell whether the result still answers its settings."""
        self.is_running = True
        self.result: Any = None
        self.problem: str | None = None
        self.log: Path | None = None
        """Where the worker reports its progress."""
        # The request that starts the job ends long before it, and must not stop it.
        self.visit = Visit(visit.services, visit.workspace)

    @property
    def stage(self) -> tuple[str, float | None]:
        if self.log and self.log.exists():
            return latest(self.log)
        return self.visit.stage or ("Waiting to start", None)

    def start(self, work: Callable[["BackgroundJob"], object]) -> None:
        workspace = self.visit.workspace
        with _starting:
            if workspace.job and workspace.job.is_running:
                raise OptionError(f"{workspace.job.what} is still going on. Wait for it, or cancel it.")
            workspace.job = self
        workspace.note_change()
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    def cancel(self) -> None:
        self.visit.stop(f"{self.what} was cancelled.")

    def _run(self, work: Callable[["BackgroundJob"], object]) -> None:
        try:
            self.result = work(self)
            self.visit.workspace.successful_job = self
        except TokenloupeError as error:
            self.problem = str(error)
        except Exception:  # Nobody is waiting on this thread, so the visitor would never hear of it.
            logging.getLogger(__name__).exception("%s failed", self.what)
            self.problem = f"{self.what} failed, through a fault in tokenloupe."
        self.is_running = False
        self.visit.workspace.note_change()


_starting = threading.Lock()
