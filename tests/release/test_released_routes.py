import base64
import json
import sys
import urllib.request
import zlib

import pytest
from gradio_client import Client

from ..support import VERSION_1_LINKS, free_port, serving
from .promises import missing_keys, promised

pytestmark = pytest.mark.slow

ROUTES = promised("routes")


@pytest.fixture(scope="module")
def site(release_inputs, tmp_path_factory):
    command = [sys.executable, "-m", "tokenloupe", "serve", "--catalog", str(release_inputs / "catalog")]
    variables = {
        "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}",
        "HF_HOME": tmp_path_factory.mktemp("empty-hub-cache"),
        "GRADIO_ANALYTICS_ENABLED": "False",
    }
    with serving(command, **variables) as url:
        yield url


@pytest.fixture(scope="module")
def client(site):
    client = Client(site, verbose=False, analytics_enabled=False, token=False)
    yield client
    client.close()


def embed(site, query="", fragment="", text=None):
    body = json.dumps({"query": query, "fragment": fragment, "text": text}).encode()
    request = urllib.request.Request(f"{site}/embed", body, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request, timeout=60) as response:
        return json.load(response)


def unpacked(link):
    """As docs/sharing.md gives the format."""
    packed = link.partition("#v1.")[2]
    return json.loads(zlib.decompress(base64.urlsafe_b64decode(packed + "=" * (-len(packed) % 4))))


@pytest.mark.parametrize("route", ROUTES)
def test_a_route_keeps_its_arguments_and_keys(client, route):
    arguments = ROUTES[route]["arguments"]
    by_name = client.predict(**arguments, api_name=route)
    assert missing_keys(ROUTES[route]["keys"], by_name) == []
    assert client.predict(*arguments.values(), api_name=route) == by_name


def test_the_routes_keep_their_defaults(client):
    result = client.predict("<s>a", ["stored-file"], api_name="/split")
    assert result == client.predict("<s>a", ["stored-file"], False, False, api_name="/split")
    result = client.predict(["bytes"], api_name="/compare")
    assert result == client.predict(["bytes"], None, "eng_Latn", api_name="/compare")


def test_embed_is_a_page(site):
    with urllib.request.urlopen(f"{site}/embed", timeout=60) as response:
        assert response.headers.get_content_type() == "text/html"
        assert b"Open in tokenloupe" in response.read()


def test_embed_takes_a_query_and_a_typed_text(site):
    answer = embed(site, query="?tokenizers=stored-file,bytes&text=Azul")
    assert answer["text"] == "Azul"
    assert "Stored file" in answer["html"]
    assert embed(site, query="?tokenizers=bytes&text=Azul", text="typed")["text"] == "typed"
    assert "Kabyle" in embed(site, query="?tokenizers=bytes&languages=kab_Latn,gaz_Latn&measure=premium")["html"]


def test_the_stored_split_link_opens(site):
    answer = embed(site, fragment=VERSION_1_LINKS[0])
    assert answer["text"] == "Ur iẓri 🫖"
    assert "🫖" in answer["html"]


def test_the_stored_languages_link_opens(site):
    html = embed(site, fragment=VERSION_1_LINKS[1])["html"]
    assert "Kabyle" in html
    for setting in ("reference:fra_Latn", "baseline:bytes", "context:256"):
        assert setting in html


def test_link_writes_the_documented_format(cli):
    link = cli("link", "-t", "bytes", "Ur iẓri 🫖", "--base", "https://example.org/", "--languages", "kab_Latn")
    assert link.startswith("https://example.org/#v1.")
    assert "=" not in link
    expected = {"tab": "languages", "tokenizers": ["bytes"], "text": "Ur iẓri 🫖", "languages": ["kab_Latn"]}
    assert expected.items() <= unpacked(link.strip()).items()
