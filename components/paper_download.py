"""The one download, in Languages and in Train, that holds a result's table, figure, methods and BibTeX."""

from base64 import b64encode
from functools import partial

from tokenloupe.output.paper import Paper, paper_zip

from .visit import Visit

FOR_A_PAPER = "Download for a paper"


def paper_parcel(visit: Visit, paper: Paper) -> dict[str, str]:
    """What `hand_over` has the browser save. A worker draws the figure, since that takes a second or more."""
    archive = visit.in_worker("counting", partial(paper_zip, paper), "Drawing the figure")
    return {"name": "tokenloupe-paper.zip", "base64": b64encode(archive).decode()}
