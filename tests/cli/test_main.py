import subprocess
import sys

import pytest

import tokenloupe


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("split -t bytes", "TEXT"),
        ("split -t bytes --file absent.txt", "absent.txt"),
        ("split -t ./absent x", "no file or folder"),
        ("split -t kabyle-2 x", "Did you mean kabyle-v2?"),
        ("compare -t bytes --languages Kabile", "Try kab_Latn"),
        ("compare -t bytes --corpus absent", "no file or folder"),
        ("compare -t bytes --measures speed", "no measure speed"),
        ("compare -t bytes --context 0", "at least 1"),
        ("split -t gpt2,mbert x", "-t gpt2 -t mbert"),
        ("claims gpt2", "No card"),
        ("train README.md --out x --recipe best", "no recipe"),
        ("train README.md --out x --vocab-size many", "not a vocabulary size"),
        ("train README.md --out x --set lowercase", "KEY=VALUE"),
        ("serve --catalog absent", "does not exist"),
        ("dance", "invalid choice"),
    ],
)
def test_a_mistake_gives_one_line_that_names_the_cause(hub, cli, monkeypatch, arguments, said):
    monkeypatch.setenv("TOKENLOUPE_CATALOG", "")
    assert said in cli.error(*arguments.split())


@pytest.mark.slow
def test_the_library_imports_neither_gradio_nor_transformers():
    program = "import sys, tokenloupe as t; [getattr(t, n) for n in t.__all__]; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert tokenloupe.train.__module__ in modules
    assert not {"gradio", "transformers", "torch"} & set(modules)


def test_text_that_the_locale_garbled_is_refused(cli):
    garbled = "ɣer".encode().decode("ascii", "surrogateescape")
    assert "PYTHONUTF8=1" in cli.error("split", "-t", "bytes", garbled)
