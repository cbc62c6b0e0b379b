"""The part of a model folder's README that says what is trained, what is not, and how to go on training."""

from collections.abc import Mapping

from ...output.blocks import Block, Code, Heading, Text
from .folder import MODULES
from .model import PROCESSOR_CONFIGS, ModelPlan
from .quality import Tuning

_LINES = 'filter(str.strip, open("corpus.txt", encoding="utf-8"))'
_PAIRS = '(line.rstrip("\\n").split("\\t") for line in open("pairs.tsv", encoding="utf-8"))'
_WITH_TRANSFORMERS = """import torch
from transformers import {imports}

tokenizer = AutoTokenizer.from_pretrained("path/to/this/folder")
model = {loader}.from_pretrained("path/to/this/folder", dtype=torch.float32).train()
optimizer = torch.optim.AdamW(model.parameters(), lr=3e-5)
{loop}
    optimizer.step()
    optimizer.zero_grad()
model.save_pretrained("trained")
tokenizer.save_pretrained("trained")"""
_OF_LINES = "on corpus.txt, which has a passage on each line"

# From each task to what it is trained on, and its program.
_TASKS: Mapping[str, tuple[str, str]] = {
    "causal": (
        _OF_LINES,
        _WITH_TRANSFORMERS.format(
            imports="AutoModelForCausalLM, AutoTokenizer",
            loader="AutoModelForCausalLM",
            loop=f"""for line in {_LINES}:
    ids = tokenizer(line, truncation=True, max_length=512, return_tensors="pt").input_ids
    model(ids, labels=ids).loss.backward()""",
        ),
    ),
    "masked": (
        _OF_LINES,
        _WITH_TRANSFORMERS.format(
            imports="AutoModelForMaskedLM, AutoTokenizer, DataCollatorForLanguageModeling",
            loader="AutoModelForMaskedLM",
            loop=f"""mask = DataCollatorForLanguageModeling(tokenizer)
for line in {_LINES}:
    model(**mask([tokenizer(line, truncation=True, max_length=512)])).loss.backward()""",
        ),
    ),
    "pairs": (
        "on pairs.tsv, in which each line is an input, a tab, and the output wanted",
        _WITH_TRANSFORMERS.format(
            imports="AutoModelForSeq2SeqLM, AutoTokenizer",
            loader="AutoModelForSeq2SeqLM",
            loop=f"""for source, target in {_PAIRS}:
    batch = tokenizer(source, text_target=target, truncation=True, max_length=512, return_tensors="pt")
    model(batch.input_ids, labels=batch.labels).loss.backward()""",
        ),
    ),
    "sentences": (
        (
            "to give a sentence the vector of its translation. Each line of pairs.tsv is an English sentence, a tab, "
            "and the same in your language"
        ),
        f"""import torch
from sentence_transformers import SentenceTransformer

teacher = SentenceTransformer("path/to/this/folder")
model = SentenceTransformer("path/to/this/folder").train()
optimizer = torch.optim.AdamW(model.parameters(), lr=3e-5)
for pair in {_PAIRS}:
    batch = model.tokenizer(pair, padding=True, truncation=True, return_tensors="pt").to(model.device)
    target = torch.tensor(teacher.encode(pair[:1]), device=model.device)
    (1 - torch.cosine_similarity(model(dict(batch))["sentence_embedding"], target)).mean().backward()
    optimizer.step()
    optimizer.zero_grad()
model.save("trained")""",
    ),
}


def task_of(plan: ModelPlan) -> str | None:
    """The key of `_TASKS` by which the model goes on training. It needs no transformers, which is slow to import."""
    if plan.base.configs.keys() & set(PROCESSOR_CONFIGS):
        return None
    if MODULES in plan.base.carried:
        return "sentences"
    if plan.loader.endswith(("ForMaskedLM", "WithLMHeadModel")) or plan.loader == "BertForPreTraining":
        return "masked"
    if plan.loader.endswith(("ForCausalLM", "LMHeadModel")):
        return "causal"
    return "pairs" if plan.loader.endswith("ForConditionalGeneration") else None


def training_blocks(task: str | None, tuning: Tuning | None, tokenizer_loader: str) -> list[Block]:
    """For a model that has new tokens."""
    state = (
        "Nothing is trained yet. Each new token's rows are the mean of its pieces' rows, and every other number is "
        "the base's."
    )
    if tuning and tuning.improved:
        aim = "to give the base's sentence vectors" if tuning.measure == "cosine" else "to predict the corpus"
        state = (
            f"Only the new tokens' rows of {' and '.join(tuning.tensors)} are trained, {aim}. Every old row and every "
            "layer is the base's, bit for bit. So the model can use its new tokens, but has learned little else of "
            "the language. That takes training all of it, on much more text."
        )
    blocks: list[Block] = [Heading("Training it further"), Text(state)]
    if task is None:
        return [*blocks, Text("Train it on your task as you would train its base.")]
    data, program = _TASKS[task]
    advice = "Mix in text of the languages that it must not forget, and keep some text aside to judge it by."
    code = Code(program.replace("AutoTokenizer", tokenizer_loader), "python")
    return [*blocks, Text(f"These lines train the whole model {data}. {advice}"), code]
