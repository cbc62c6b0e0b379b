"""What the server does when a page goes away."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tokenloupe.tokenizer.loading import bytes_definition

from ..browserless import Browserless
from ..support import APP, serving

ENDLESS = b"{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"


def chat_with(visitor, spec):
    visitor["active"] = "inspect"
    visitor["inspect-section"] = "chat"
    visitor["inspected"] = spec
    return visitor.watch("inspected", "change", "inspection")


@pytest.mark.slow
def test_work_that_nobody_can_collect_gives_up_its_worker(hub, tmp_path):
    for name, template in {"endless": ENDLESS, "brief": b"hello"}.items():
        hub.add(f"some/{name}", {"tokenizer.json": bytes_definition().json.encode(), "chat_template.jinja": template})
    # The endless template would hold this visitor's one worker for an hour.
    with ThreadPoolExecutor(1) as thread, serving(APP, HF_HOME=tmp_path, TOKENLOUPE_MAX_SPLIT_SECONDS=3600) as url:
        with Browserless(url) as leaving:
            for _ in chat_with(leaving, "some/endless"):
                if "Applying the template" in leaving["inspection"]:
                    break
        with Browserless(url, leaving.key) as back:
            thread.submit(list, chat_with(back, "some/brief")).result(timeout=120)
            assert "The template itself costs" in back["inspection"]
