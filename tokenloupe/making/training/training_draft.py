"""What every trained tokenizer is checked for, and what its folder says of it, whatever the method."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from ...letters.digraph_cuts import count_digraph_cuts
from ...output.table import markdown_text
from ...splitting.segments import split
from ...tokenizer.engine import Engine
from ...tokenizer.handle import Tokenizer
from ...tokenizer.llama_cpp import llama_cpp_pre
from ..checks import Check, check_alphabet, check_round_trip, check_special_ids
from ..made import Description, Draft, Evidence, Made
from ..model_shape import ModelShape
from ..numbering import special_ids
from ..size_advice import rare_tokens_note
from .assessing import Assessed
from .training_methods import method_of
from .training_request import TrainingRequest
from .training_result import Probes, Trained
from .training_tables import probes_table


@dataclass(frozen=True)
class CheckMaterial:
    samples: Sequence[str]
    letters: Sequence[str]
    """Each must have a token. If none are given, the samples' must."""


def draft_trained(
    request: TrainingRequest, assessed: Assessed, model: ModelShape, material: CheckMaterial
) -> Draft[Trained]:
    recipe = request.recipe
    candidate = assessed.candidate
    tokenizer = assessed.tokenizer
    share = model.embedding_share(candidate.size)
    probes = _probe(tokenizer, recipe.probe_words)
    llama_cpp = llama_cpp_pre(candidate.definition)

    def check(engine: Engine) -> list[Check]:
        checks = [
            check_round_trip(engine, material.samples),
            check_alphabet(engine, material.letters or _letters_of(material.samples), promised=bool(material.letters)),
            check_special_ids(engine, special_ids(recipe)),
        ]
        if recipe.digraphs:
            checks.append(_check_digraphs(engine, recipe.digraphs, material.samples))
        return checks

    def to_result(made: Made) -> Trained:
        return Trained(
            **vars(made),
            asked_size=candidate.asked_size,
            size=candidate.size,
            embedding_share=share,
            probes=probes,
            trial=assessed.trial,
            llama_cpp=llama_cpp,
            fairness=assessed.fairness,
            evidence=assessed.evidence,
        )

    description = Description(
        intro=_intro(request, assessed),
        facts={
            "asked_size": candidate.asked_size,
            "vocab_size": candidate.size,
            "embedding_share": share,
            "learned_tokens": assessed.trial.learned,
            "rare_tokens": assessed.trial.rare,
            "llama_cpp": asdict(llama_cpp),
        },
        files={"recipe.yaml": recipe.to_yaml()},
        evidence=[*assessed.evidence, _probe_evidence(candidate.size, probes)],
        instructions=[markdown_text(llama_cpp.sentence)],
    )
    special_tokens_in_text = " a ".join(recipe.special_tokens)
    notes = [*candidate.notes, rare_tokens_note(assessed.trial)]
    return Draft(
        tokenizer=tokenizer,
        folder=request.folder_of(candidate.asked_size),
        description=description,
        notes=tuple(filter(None, notes)),
        check=check,
        reloading_texts=[*material.samples, special_tokens_in_text],
        to_result=to_result,
    )


def _intro(request: TrainingRequest, assessed: Assessed) -> str:
    method = method_of(request.recipe).label
    sentences = [
        f"A {method} tokenizer with {assessed.candidate.size:,} ids, trained with tokenloupe.",
        "`recipe.yaml` rebuilds it from the same files.",
    ]
    sentences += [markdown_text(evidence.finding) for evidence in assessed.evidence if evidence.finding]
    return " ".join(sentences)


def _check_digraphs(engine: Engine, digraphs: Sequence[str], samples: Sequence[str]) -> Check:
    counts = count_digraph_cuts(engine, digraphs, samples).values()
    occurrences = sum(count.occurrences for count in counts)
    examples = [count.example for count in counts if count.example]
    if not examples:
        return Check("Digraphs", True, f"None of the {occurrences:,} digraphs in the sample texts is cut.")
    cut = sum(count.cut for count in counts)
    return Check("Digraphs", False, f"{cut:,} of {occurrences:,} in the sample texts are cut, as in {examples[0]}.")


def _letters_of(texts: Sequence[str]) -> list[str]:
    characters = dict.fromkeys("".join(texts))
    return list(filter(str.isalpha, characters))


def _probe(tokenizer: Tokenizer, words: Sequence[str]) -> Probes:
    probes = {}
    for word in words:
        cut = split(tokenizer, word)
        texts = [segment.text for segment in cut.segments]
        probes[word] = (tuple(filter(None, texts)), len(cut.ids))
    return probes


def _probe_evidence(size: int, probes: Probes) -> Evidence:
    by_word = {}
    for word, (pieces, token_count) in probes.items():
        by_word[word] = {"pieces": pieces, "tokens": token_count}
    table = probes_table([(size, probes)]) if probes else None
    return Evidence("probe_words", by_word, "Probe words", table)
