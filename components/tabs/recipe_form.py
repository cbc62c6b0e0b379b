"""The part of the Train tab that stands for a recipe: the size, and folded away, the cards' recipes and all options."""

import json
import shutil
from functools import partial
from typing import Any

import gradio as gr

from tokenloupe.making.recipe import load_recipe, read_recipe, recipe_names

from ..visitor.visit import Updates, Visit
from ..widgets.areas import output, upload_button
from ..widgets.events import after_update, in_browser
from ..widgets.frame import Page
from .making_job import Values
from .recipe_fields import OPTION_ROWS, SIZES, Field, form_values

_NO_CARD = "default"
_MOST_RECIPE_MB = 1
# A reload restores the recipe's name too, which must not fill in the form again. Sizes that were typed stay.
_FILL_IN = """(name, filled, sizes, ...rest) => {
    const forms = FORMS;
    const [newSizes, ...newRest] = forms[name];
    if (name === filled) return [name, ...[sizes, ...rest].map(() => ({ __type__: "update" }))];
    const wereTyped = sizes && sizes !== forms[filled]?.[0];
    return [name, wereTyped ? sizes : newSizes, ...newRest];
}"""


class RecipeForm:
    def __init__(self, page: Page, goal: gr.Radio) -> None:
        """`goal` holds the method. A card's recipe leaves it as it is."""
        forms = _bundled_forms()
        self._initial = forms[_NO_CARD]
        self.fields: dict[str, Any] = {}
        self._add("vocab_sizes", SIZES)
        with gr.Accordion("The cards' recipes, and all options", open=False):
            self._card = gr.Dropdown(
                [("None", _NO_CARD), *((name, name) for name in forms if name != _NO_CARD)],
                value=_NO_CARD,
                label="Start from a model card's recipe",
                info="It fills in the options below.",
                filterable=False,
                elem_id="recipe",
            )
            upload = upload_button("recipe-file", "Fill in from a recipe.yaml…", _MOST_RECIPE_MB, multiple=False)
            status = output("recipe-status")
            for row in OPTION_ROWS:
                with gr.Row():
                    for option, field in row.items():
                        self._add(option, field)

        self._filled = gr.Textbox(_NO_CARD, visible=False)
        page.remembered.update(recipe_card=self._card, recipe_filled=self._filled)
        filled_in = [self._filled, *self.fields.values()]
        # In the browser, so that Train can never be pressed between the choice and the filling in.
        in_order = {name: [values[option] for option in self.fields] for name, values in forms.items()}
        fill_in = _FILL_IN.replace("FORMS", json.dumps(in_order))
        in_browser([after_update([self._card.change]).then], fill_in, [self._card, *filled_in], filled_in)

        self.fields["method"] = goal
        outputs = [self._card, goal, *filled_in]
        page.events.task(upload.upload, self._from_file, {}, outputs, status=status, with_data=True)

    def _from_file(self, visit: Visit, event: gr.EventData) -> Updates:
        with visit.workspace.new_folder() as folder:
            (path,) = visit.take_uploads(event.paths[:1], folder)
            recipe = visit.in_worker("reading", partial(read_recipe, path), "Reading the recipe")
        shutil.rmtree(folder)
        updates: Updates = {self._card: _NO_CARD, self._filled: _NO_CARD}
        for option, value in form_values(recipe).items():
            updates[self.fields[option]] = value
        return updates

    def _add(self, option: str, field: Field) -> None:
        self.fields[option] = field.kind(
            value=self._initial[option],
            label=field.label,
            info=field.info,
            elem_id=f"recipe-{option}",
            interactive=True,
            min_width=220,
            **field.more,
        )


def _bundled_forms() -> dict[str, Values]:
    """The default recipe and the cards'. The other recipes are answers to the tab's question."""
    forms = {}
    for name in recipe_names():
        recipe = load_recipe(name)
        if recipe.method == "bpe":
            forms[name] = form_values(recipe)
    forms[_NO_CARD]["vocab_sizes"] = ""
    return forms
