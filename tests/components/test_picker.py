"""A tokenizer of the visitor's own that was stopped, as the picker offers it."""

import pytest

from components.widgets.picker import _problem_html

from .test_workspace import add_tokenizer, new_visit


@pytest.fixture
def visit(services):
    visit = new_visit(services)
    add_tokenizer(visit.workspace, "my-one")
    visit.workspace.stopped["my-one"] = "my-one took too long, and was stopped."
    return visit


def test_it_can_be_tried_again_until_it_is_removed(visit):
    assert "Try again" in _problem_html(visit, "my-one")
    visit.workspace.remove(visit.workspace.tokenizers["my-one"].token)
    assert "Try again" not in _problem_html(visit, "my-one")


def test_a_new_tokenizer_of_the_same_name_is_not_blamed_for_it(visit):
    visit.workspace.remove(visit.workspace.tokenizers["my-one"].token)
    add_tokenizer(visit.workspace, "my-one")
    assert visit.one("my-one").vocab_size == 256
