"""A made tokenizer's scores, read back from its stats.json, in the blocks that its making showed.

They may be passed on, so they hold figures alone. The file's notes and the details of its checks can quote the corpus.
"""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, field_validator

from ..comparing.comparison import Comparison, Row
from ..comparing.views import without_quotations
from ..linguistics.morphemes import MorphemeScore
from ..output.blocks import Block, Caution, Details, Finding, Heading, Note, Problem, Text
from ..text.languages import Language, name_of
from ..tokenizer.handle import Tokenizer
from .checks import Check, failures
from .fairness import Fairness, fairness_evidence
from .gold_scores import morpheme_evidence
from .partition import TextSummary
from .request import Evidence
from .study import Study, study_table, trade_plot
from .views import corpus_table, scores_table


class _HeldOut(BaseModel):
    """A comparison as `as_json` writes it."""

    signature: str
    rows: tuple[Row, ...]
    reference: str | None = None
    baseline: str | None = None
    context: int
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    def comparison(self) -> Comparison:
        languages = {row.language: Language(row.language, name_of(row.language)) for row in self.rows}
        return Comparison(
            signature=self.signature,
            rows=self.rows,
            inequality=(),
            languages=tuple(languages.values()),
            labels={row.tokenizer: row.tokenizer for row in self.rows},
            reference=Language(self.reference, name_of(self.reference)) if self.reference else None,
            baseline=self.baseline,
            context=self.context,
            notes=self.notes,
            warnings=self.warnings,
            reference_codes=frozenset(filter(None, [self.reference])),
        )


@dataclass(frozen=True)
class _Morphemes(MorphemeScore):
    folds: int | None = None
    model_labelled: bool = False
    plain_bpe: MorphemeScore | None = None


@dataclass(frozen=True)
class _Premiums(Fairness):
    plain_bpe: Fairness | None = None


class StoredScores(BaseModel):
    """The figures of a stats.json. `model_validate_json` refuses a file that is not ours."""

    tokenizer: str | None = None
    base: str | None = None
    corpus: tuple[TextSummary, ...]
    checks: tuple[Check, ...]
    held_out: _HeldOut | None
    study: Study | None = None
    morphemes: _Morphemes | None = None
    fairness: _Premiums | None = None

    @field_validator("morphemes", mode="before")
    @classmethod
    def _with_no_words(cls, score: Any) -> Any:
        """A stored score lacks the gold words, which are the user's text."""
        if not isinstance(score, dict):
            return score
        return score | {"words": (), "plain_bpe": cls._with_no_words(score.get("plain_bpe"))}

    def is_of(self, tokenizer: Tokenizer) -> bool:
        """False if the tokenizer that lies beside the file has been changed since."""
        return not self.held_out or f"@{tokenizer.version}" in self.held_out.signature

    def study_blocks(self, tokenizer: Tokenizer) -> list[Block]:
        """They are the same for every tokenizer of one run."""
        if not (self.study and self.held_out and self.is_of(tokenizer)):
            return []
        study = self.study
        return [Heading("The study"), Finding(study.advice or ""), study_table(study), trade_plot(study)]

    def blocks(self, tokenizer: Tokenizer) -> list[Block]:
        blocks: list[Block] = [Heading(f"How {tokenizer.label} scored when it was made")]
        if not self.is_of(tokenizer):
            return [*blocks, Note("It has been changed since then, so those scores are left out.")]
        for check in failures(self.checks):
            blocks.append(Problem(f"It failed the check “{check.name}”, and is not fit for use."))
        if self.base:
            blocks.append(Text(f"It was made from {self.base}, whose licence applies."))
        if self.held_out:
            comparison = without_quotations(self.held_out.comparison())
            unseen = Text("" if comparison.warnings else "Measured on text that it never saw.")
            table = scores_table(comparison)
            blocks += [unseen, *map(Caution, comparison.warnings)]
            blocks.append(Details("Its further measures", [table]) if self.study else table)
        else:
            blocks.append(Note("No text was held out, so its token counts were not scored."))
        for evidence in self._evidence(tokenizer.label):
            if evidence.table:
                blocks += [Heading(f"{evidence.heading}: {tokenizer.label}"), Text(evidence.finding), evidence.table]
        return [*blocks, Details("What it learned from", [corpus_table(self.corpus)])]

    def _evidence(self, label: str) -> list[Evidence]:
        found = []
        if self.morphemes:
            score = self.morphemes
            scores = {label: score, **({score.plain_bpe.tokenizer: score.plain_bpe} if score.plain_bpe else {})}
            found.append(morpheme_evidence(scores, folds=score.folds, model_labelled=score.model_labelled))
        if self.fairness:
            found.append(fairness_evidence(label, self.fairness, self.fairness.plain_bpe))
        return found
