"""Making a tokenizer as a background job, whichever form asked for it."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import gradio as gr

from tokenloupe.corpora.inputs import Inputs
from tokenloupe.making.made import Made
from tokenloupe.making.recipe import Recipe
from tokenloupe.progress import append_to, run_reporting
from tokenloupe.tokenizer.zipping import zip_path

from ..visitor.background import BackgroundJob
from ..visitor.belongings import OwnTokenizer
from ..visitor.visit import Visit

TAB = "train"

T = TypeVar("T")
Values = dict[str, Any]
"""A form's values, by the names of its `inputs`."""


@dataclass(frozen=True)
class Outcome:
    made: Sequence[Made]
    headline: str
    details: str
    """This and the headline are HTML."""
    figure: object = None
    recommended: Made | None = None


@dataclass(frozen=True)
class Order(Generic[T]):
    work: Callable[[], T]
    """Runs in a worker."""
    present: Callable[[T], Outcome]


class MakingForm(Protocol):
    title: str
    activity: str
    """As in "Training was cancelled"."""
    button: gr.Button
    inputs: dict[str, Any]

    def corpus_options(self, values: Values) -> Recipe:
        """A recipe with the options that decide what is learned from, and what is held out."""

    def order(self, visit: Visit, inputs: Inputs, out: Path, specs: list[str], values: Values) -> Order[Any]:
        """Raises at once for what cannot work. `specs`, and `values["corpus"]`, are chosen at the top of the page."""


def make_in_background(order: Order[Any], out: Path, source: str, job: BackgroundJob) -> Outcome:
    """`out` lies in a folder of the workspace's. `source` names the corpus."""
    visit = job.visit
    with visit.workspace.filling(out.parent):
        job.log = out.with_name("progress")
        work = partial(run_reporting, order.work, partial(append_to, job.log))
        outcome = order.present(visit.in_worker("training", work, job.what))
        visit.check()
    # The outcome says which checks failed. Such a tokenizer cannot be chosen, downloaded or published.
    for made in outcome.made:
        if not made.passed:
            shutil.rmtree(made.folder, ignore_errors=True)
    tokenizers = [_own(made, source) for made in outcome.made if made.passed]
    if outcome.recommended:  # Selecting every size would crowd the other tabs, and fill the picker in three runs.
        for tokenizer in tokenizers:
            tokenizer.chosen_at_once = tokenizer.folder == outcome.recommended.folder
    visit.workspace.add(*tokenizers)
    return outcome


def _own(made: Made, source: str) -> OwnTokenizer:
    name = made.tokenizer.name
    archive = zip_path(made.folder).rename(made.folder / f"{name}.zip")
    return OwnTokenizer(
        name=name,
        description=f"Made from {source}",
        folder=made.folder,
        files=[archive],
        tokenizer=made.tokenizer,
        exported=made.folder,
        was_made_here=True,
    )
