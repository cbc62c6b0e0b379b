"""The corpora behind the figures in docs/training.md, from NTREX-128, FLORES-200 and SIGMORPHON 2022."""

import shutil

import tokenizers

from ..support import data, flores, lines

UNEVEN_LINES = {
    **dict.fromkeys(["eng_Latn", "fra_Latn", "deu_Latn", "spa_Latn"], 1997),
    **dict.fromkeys(["ron_Latn", "hin_Deva", "arb_Arab"], 1000),
    **dict.fromkeys(["gaz_Latn", "amh_Ethi", "tam_Taml", "tha_Thai"], 400),
}


def ntrex(code):
    name = "orm" if code == "gaz_Latn" else code[:3]
    (path,) = data("ntrex").glob(f"*.{name}.txt")
    return path


def uneven_corpus(folder):
    folder.mkdir()
    for code, count in UNEVEN_LINES.items():
        path = ntrex(code)
        (folder / path.name).write_text("\n".join(lines(path)[:count]) + "\n", encoding="utf-8")
    return folder


def flores_guide(folder):
    folder.mkdir()
    for code in UNEVEN_LINES:
        shutil.copy(flores(code, "dev"), folder)
    return folder


def devtest_tokens(folder, code):
    """Counted by `tokenizers` alone, from the written file."""
    stock = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    return sum(map(len, stock.encode_batch_fast(lines(flores(code)))))
