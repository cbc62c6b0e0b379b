import os
import subprocess
import sys
from functools import partial

import pytest

from tokenloupe.tokenizer.catalog import Catalog

from ..standin_hub import USER_TOKEN
from ..support import ROOT, front_matter


@pytest.mark.slow
def test_deploying_sends_the_app_as_text(hub, tmp_path):
    environment = os.environ | {"HF_TOKEN": USER_TOKEN, "HF_HOME": str(tmp_path)}
    command = [sys.executable, "-m", "scripts.deploy", "user/loupe"]
    deploy = partial(subprocess.run, cwd=ROOT, env=environment, capture_output=True, encoding="utf-8")
    assert "private, so its links, badges and embeds do not open for others" in deploy(command, check=True).stdout
    space = hub.repos["spaces/user/loupe"]
    needed = {"app.py", "requirements.txt", "README.md", "components/page.py", "tokenizers_cfg/kabyle.yaml"}
    assert needed <= set(space.files)
    assert space.behaviour == "private"
    for name, content in space.files.items():
        assert len(content) < 10_000_000, name
        assert "\0" not in content.decode(), name

    again = deploy([*command, "--public", "--overwrite"])
    assert (again.returncode, again.stdout) == (1, "")
    assert f"Make it public at {hub.url}/spaces/user/loupe/settings" in again.stderr


def test_the_front_matter_lists_the_catalogs_models():
    repositories = set()
    for entry in Catalog().values():
        for spec in filter(None, [entry.hub, entry.mirror]):
            repositories.add(spec.partition(":")[0])
    assert sorted(front_matter()["models"]) == sorted(repositories)
