"""The views take what they need to know about a measure from its row in the table."""

from dataclasses import replace

import pytest

from tokenloupe import compare
from tokenloupe.comparing.charts import bar_chart
from tokenloupe.comparing.measures import MEASURES
from tokenloupe.comparing.views import heat_map_html

from ..support import real

COLOURS = {"gpt2": "#111111", "bytes": "#222222"}


@pytest.fixture(scope="module")
def comparison():
    return compare([real("gpt2"), real("bytes")], languages=["eng"])


@pytest.mark.parametrize("stars_best", [True, False])
def test_the_heat_map_stars_a_winner_only_where_the_measure_says_so(comparison, stars_best):
    measure = replace(MEASURES["chars_per_token"], stars_best=stars_best)
    table, _ = heat_map_html(comparison, measure, COLOURS).split("</table>")
    assert ("★" in table) == stars_best


@pytest.mark.parametrize(("is_share", "tick_format"), [(True, ".1~%"), (False, None)])
def test_the_axis_is_in_per_cent_only_for_a_share(comparison, is_share, tick_format):
    measure = replace(MEASURES["vocabulary_used"], is_share=is_share)
    assert bar_chart(comparison, measure, COLOURS).layout.yaxis.tickformat == tick_format


@pytest.mark.parametrize(
    ("saving", "bounds", "text"),
    [
        (0.2, (0.125, 0.25), "5.0× more [4.0×, 8.0× more]"),
        (0.55, (0.4, 0.6), "-45% [-60%, -40%]"),
        (2.1, (1.9, 2.3), "2.1× fewer [1.9×, 2.3× fewer]"),
    ],
)
def test_a_savings_interval_reads_from_low_to_high_in_one_unit(comparison, saving, bounds, text):
    row = replace(comparison.rows[0], saving=saving, saving_interval=bounds)
    assert MEASURES["saving"].text(row, with_interval=True) == text
