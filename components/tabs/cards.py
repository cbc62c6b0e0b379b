"""The Model cards tab: each documented tokenizer's facts and claims, and the vocabulary-size calculator."""

from functools import partial
from typing import Any

import gradio as gr

from tokenloupe.cards.claims import card_facts, check_claims, claims_blocks, tokenizers_needed
from tokenloupe.errors import OptionError
from tokenloupe.making.model_shape import LOSS_WARNING, bits_per_character, embedding_share
from tokenloupe.output.blocks import Finding, Note, percent
from tokenloupe.output.html import to_html
from tokenloupe.tokenizer.handle import Tokenizer

from ..services import Failure
from ..visit import Updates, Visit
from ..widgets.events import changes
from ..widgets.frame import Page, button_html, output, section_radio

TAB = "cards"


class CardsTab:
    def __init__(self, page: Page) -> None:
        self._page = page
        documented = {entry.name: entry.label for entry in page.services.catalog.values() if entry.claims}
        card = section_radio(documented, "Model card", "card")
        status = output("claims-status")
        self._results = output("claims", "buttons.js")
        page.linked.update(card=card)

        refresh = page.refreshes[TAB]
        inputs = {"name": card, "corpus": page.corpus}
        page.events.view(TAB, changes(refresh, card), self._draw, inputs, [self._results], status=status)
        page.events.call([self._results.submit], self._try_again, {"name": card}, [refresh])
        _Calculator(page)

    def _draw(self, visit: Visit, name: str, corpus: str) -> Updates:
        catalog = visit.services.catalog
        entry = catalog[name]
        facts = f'<section class="tl-card">{to_html(*card_facts(entry))}</section>'
        visit.so_far = {self._results: facts}
        loaded = _loaded_or_why_not(visit, tokenizers_needed([entry]))
        visit.progress("Measuring")
        work = partial(check_claims, [entry], loaded, visit.corpus(corpus))
        check = visit.in_worker("counting", work, "Measuring") if visit.own_corpus(corpus) else work()

        labels = {other.name: other.label for other in catalog.values()}
        finding, *rest = claims_blocks(check, labels)
        has_failed = not all(isinstance(outcome, Tokenizer) for outcome in loaded.values())
        retry = button_html("Try loading them again", "submit") if has_failed else ""
        return {self._results: facts + to_html(finding) + retry + to_html(*rest)}

    def _try_again(self, visit: Visit, name: str) -> Updates:
        for needed in tokenizers_needed([visit.services.catalog[name]]):
            visit.retry(needed)
        return self._page.refresh(TAB)


def _loaded_or_why_not(visit: Visit, names: list[str]) -> dict[str, Tokenizer | str]:
    visit.wait_for(names)
    loaded: dict[str, Tokenizer | str] = {}
    for name in names:
        found = visit.look_up(name)
        if isinstance(found, Failure):
            loaded[name] = found.reason
        else:
            loaded[name] = found or f"{name} is still loading."
    return loaded


class _Calculator:
    def __init__(self, page: Page) -> None:
        with gr.Accordion("Choosing a vocabulary size", open=False):
            filled_in = "The figures filled in are those of the Silbe study at 16,384."
            output("calculator-help", value=to_html(Note(LOSS_WARNING), Note(filled_in)))
            with gr.Row():
                loss = gr.Number(4.5508, label="Validation loss", info="Nats per token", step=0.01, elem_id="loss")
                density = gr.Number(4.189, label="Characters per token", info="On the same text", step=0.01)
                size = gr.Number(16_384, label="Vocabulary size", info="Tokens", precision=0)
                width = gr.Number(256, label="Model width", info="Of one embedding", precision=0)
                others = gr.Number(4_016_896, label="Other parameters", info="All but embeddings", precision=0)
            tied = gr.Checkbox(True, label="The output layer shares the embeddings (tied)")
            inputs = {"loss": loss, "density": density, "size": size, "width": width, "others": others, "tied": tied}
            first_values = {name: component.value for name, component in inputs.items()}
            self._answer = output("calculator", value=_calculate(**first_values))
        page.remembered.update({f"calculator_{name}": component for name, component in inputs.items()})
        page.events.call(changes(*inputs.values()), self._draw, inputs, [self._answer], problems=self._answer)

    def _draw(self, visit: Visit, **values: Any) -> Updates:
        if None in values.values():
            raise OptionError("Fill in all five numbers.")
        return {self._answer: _calculate(**values)}


def _calculate(loss: float, density: float, size: int, width: int, others: int, tied: bool) -> str:
    bits = bits_per_character(loss, density)
    share = embedding_share(size, width, others, tied=tied)
    return to_html(Finding(f"{bits:.3f} bits per character. The embeddings are {percent(share)} of the model."))
