import os
import subprocess
import sys

import pytest
import yaml

from tokenloupe.errors import HubError
from tokenloupe.hub.upload import Upload, usual_frame_address
from tokenloupe.sharing import static_space
from tokenloupe.sharing.card_kit import SECTION
from tokenloupe.sharing.static_space import publish, with_badge

from ..standin_hub import USER_TOKEN
from ..support import ROOT

BADGE = "[![Open in tokenloupe](tokenloupe-badge.svg)](https://hub.example/spaces/a/b)"


@pytest.fixture
def folder(cli, hub, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_TOKEN", USER_TOKEN)
    cli("convert", "bytes", "--out", tmp_path / "out")
    (tmp_path / "out/README.md").write_text("# Mine\n")
    return tmp_path / "out"


@pytest.mark.parametrize(("flags", "behaviour"), [([], "private"), (["--public"], "open")])
def test_a_demo_follows_its_tokenizer_and_the_badge_opens_it(cli, hub, folder, flags, behaviour):
    printed = cli.json("publish", folder, "user/mine", "--demo", *flags)
    model, space = hub.repos["user/mine"], hub.repos["spaces/user/mine"]
    assert (model.behaviour, space.behaviour, space.sdk) == (behaviour, behaviour, "static")
    settings = yaml.safe_load(space.files["README.md"].split(b"---")[1])
    assert (settings["sdk"], settings["models"]) == ("static", ["user/mine"])
    assert len(settings["short_description"]) <= 60
    assert printed["demo_url"] == f"{hub.url}/spaces/user/mine"
    assert f'src="{hub.url}/static/user/mine/"' in printed["iframe"]
    assert f"(tokenloupe-badge.svg)]({hub.url}/spaces/user/mine)" in model.files["README.md"].decode()
    assert model.files["tokenloupe-badge.svg"].startswith(b"<svg")
    assert (folder / "README.md").read_text() == "# Mine\n"

    cli("publish", folder, "user/mine", "--demo", "--overwrite", *flags)
    assert model.files["README.md"].count(b"tokenloupe-badge.svg") == 1


def test_nothing_is_sent_if_the_demo_is_known_not_to_fit(cli, hub, folder, monkeypatch):
    command = ["publish", folder, "user/mine", "--demo"]
    assert "Its demo goes to spaces/user/mine" in cli(*command, "--dry-run")
    space = hub.add("spaces/user/mine", {"index.html": b"mine"})
    assert "spaces/user/mine exists and is public" in cli.error(*command)
    assert "spaces/user/mine already has index.html" in cli.error(*command, "--public")
    space.sdk = "gradio"
    assert "is a gradio Space" in cli.error(*command, "--public", "--overwrite")
    monkeypatch.setattr(static_space, "MOST_PLAIN_BYTES", 1_000)
    assert "Publish without the demo" in cli.error(*command)
    assert [request for request in hub.requests if request.method == "POST"] == []


def test_a_demo_that_is_refused_leaves_no_badge_and_says_what_was_published(cli, hub, folder):
    hub.creation_refusals["spaces/user/mine"] = 429
    assert cli.run("publish", folder, "user/mine", "--demo") != 0
    assert f"published at {hub.url}/user/mine, but its demo is not" in cli.err
    assert hub.repos["user/mine"].files["README.md"] == b"# Mine\n"
    hub.creation_refusals.clear()
    cli("publish", folder, "user/mine", "--demo", "--overwrite")
    assert "index.html" in hub.repos["spaces/user/mine"].files


def test_a_card_that_only_the_hub_has_is_kept(cli, hub, folder):
    (folder / "README.md").unlink()
    model = hub.add("user/mine", {"README.md": b"# Written there"}, "private")
    cli("publish", folder, "user/mine", "--demo", "--overwrite")
    assert model.files["README.md"] == b"# Written there"
    assert f"Link to {hub.url}/spaces/user/mine" in cli.err


@pytest.mark.parametrize(
    ("card", "expected"),
    [
        ("---\na: b\n---\n\n# T\n\nText\n---\n", f"---\na: b\n---\n\n# T\n\n{BADGE}\n\nText\n---\n"),
        ("---\r\n# comment\r\na: b\r\n---\r\nText", f"---\r\n# comment\r\na: b\r\n---\n\n{BADGE}\n\nText"),
        ("Text\n\n# Later\n", f"{BADGE}\n\nText\n\n# Later\n"),
    ],
)
def test_the_badge_goes_under_the_front_matter_and_the_title(card, expected):
    assert with_badge(card, "https://hub.example/spaces/a/b") == expected


def test_a_kits_badge_is_redirected(cli, folder, tmp_path):
    cli("card", folder, "--baseline", "bytes", "--languages", "kab", "--out", tmp_path / "kit")
    section = (tmp_path / "kit" / SECTION).read_text(encoding="utf-8")
    assert "The badge leaves out" in section
    badged = with_badge(section, "https://hub.example/spaces/a/b")
    assert badged.count("tokenloupe-badge.svg") == badged.count(BADGE) == 1
    assert "The badge leaves out" not in badged


def test_the_usual_address_of_a_frame():
    assert usual_frame_address("Me/my_bpe.v2") == "https://me-my-bpe-v2.static.hf.space"


def test_an_apps_sign_in_says_what_it_reaches(hub, folder):
    hub.add("user/open").is_writable = False
    hub.creation_refusals["user/unseen"] = 409
    for repo in ("user/open", "user/unseen"):
        with pytest.raises(HubError, match="reaches only repositories that this app created"):
            publish(folder, Upload(repo, USER_TOKEN, public=True, is_app_sign_in=True))


@pytest.mark.slow
def test_a_free_account_is_told_of_zero_gpu(hub, tmp_path):
    def deploy(*options):
        environment = os.environ | {"HF_TOKEN": USER_TOKEN, "HF_HOME": str(tmp_path)}
        command = [sys.executable, "-m", "scripts.deploy", "user/loupe", *options]
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, encoding="utf-8")

    hub.creation_refusals["spaces/user/loupe"] = 402
    assert "(--zero-gpu), or a static one (--static)" in deploy().stderr
    hub.creation_refusals.clear()
    assert deploy("--zero-gpu").returncode == 0
    assert hub.repos["spaces/user/loupe"].hardware == "zero-a10g"
