"""A result's README, which is its model card on the Hub."""

from collections.abc import Sequence

from ..output.table import Table, markdown_text, to_markdown
from .checks import right_loader
from .made import Description, Made
from .result_tables import checks_table, corpus_table, scores_table

_FRONT_MATTER = """---
library_name: transformers
tags:
  - tokenizer
  - {model_tag}
---"""

_USAGE = """## Use

```python
from transformers import {loader}

tokenizer = {loader}.from_pretrained("path/to/this/folder")
```"""
_NOT_AUTO = (
    "Do not load it with `AutoTokenizer`, or let `pipeline` find it. Because of this folder's `config.json`, "
    "they replace the tokenizer's pipeline, and give other ids."
)


def result_card(made: Made, description: Description, model_type: str, notes: Sequence[str]) -> str:
    blocks = [
        _FRONT_MATTER.format(model_tag=model_type.lower()),
        f"# {markdown_text(made.tokenizer.label)}",
        *([] if made.passed else [f"**{markdown_text(made.failure)}**"]),
        description.intro,
        *map(markdown_text, notes),
        _usage(made),
        *description.instructions,
    ]
    if made.comparison:
        heading = (
            "Measured, partly on text that was learned from"
            if made.comparison.warnings
            else "Measured on held-out text"
        )
        blocks.append(_section(heading, scores_table(made.comparison)))
    for evidence in description.evidence:
        if evidence.table:
            blocks.append(_section(evidence.heading, evidence.table))
    blocks.append(_section("Corpus", corpus_table(made.corpus)))
    blocks.append(_section("Checks", checks_table(made.checks)))
    return "\n\n".join(blocks) + "\n"


def _usage(made: Made) -> str:
    loader = right_loader(made.checks)
    usage = _USAGE.format(loader=loader)
    if loader == "AutoTokenizer":
        return usage
    return f"{usage}\n\n{_NOT_AUTO}"


def _section(heading: str, table: Table) -> str:
    return f"## {heading}\n\n{to_markdown(table).rstrip()}"
