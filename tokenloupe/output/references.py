"""The publications that a methods paragraph may cite, by their BibTeX keys.

The keys of the ACL's papers are those of its Anthology, so a paper that already cites one has no second entry for it.
"""

from collections.abc import Iterable

_ACL = "Annual Meeting of the Association for Computational Linguistics (Volume 1: Long Papers)"

BPE = "sennrich-etal-2016-neural"
UNIGRAM = "kudo-2018-subword"
SUPERBPE = "liu-etal-2025-superbpe"
PARITY_AWARE_BPE = "foroutan-etal-2026-parity"
CONTINUED_BPE = "purason-etal-2026-teaching"
KNESER_NEY = "kneser-ney-1995-improved"
MODIFIED_KNESER_NEY = "chen-goodman-1999-empirical"
PAIRED_BOOTSTRAP = "koehn-2004-statistical"
PREMIUM = "petrov-etal-2023-language"
RENYI_EFFICIENCY = "zouhar-etal-2023-tokenization"

_ENTRIES: dict[str, dict[str, str]] = {
    BPE: {
        "author": "Sennrich, Rico and Haddow, Barry and Birch, Alexandra",
        "title": "Neural Machine Translation of Rare Words with Subword Units",
        "booktitle": f"Proceedings of the 54th {_ACL}",
        "year": "2016",
        "pages": "1715--1725",
        "doi": "10.18653/v1/P16-1162",
    },
    UNIGRAM: {
        "author": "Kudo, Taku",
        "title": "Subword Regularization: Improving Neural Network Translation Models with Multiple Subword Candidates",
        "booktitle": f"Proceedings of the 56th {_ACL}",
        "year": "2018",
        "pages": "66--75",
        "doi": "10.18653/v1/P18-1007",
    },
    SUPERBPE: {
        "author": "Liu, Alisa and Hayase, Jonathan and Hofmann, Valentin and Oh, Sewoong and Smith, Noah A. "
        "and Choi, Yejin",
        "title": "{SuperBPE}: Space Travel for Language Models",
        "booktitle": "Second Conference on Language Modeling",
        "year": "2025",
        "url": "https://arxiv.org/abs/2503.13423",
    },
    PARITY_AWARE_BPE: {
        "author": "Foroutan, Negar and Meister, Clara and Paul, Debjit and Niklaus, Joel and Ahmadi, Sina "
        "and Bosselut, Antoine and Sennrich, Rico",
        "title": "Parity-Aware Byte-Pair Encoding: Improving Cross-lingual Fairness in Tokenization",
        "booktitle": f"Proceedings of the 64th {_ACL}",
        "year": "2026",
        "pages": "7514--7538",
        "doi": "10.18653/v1/2026.acl-long.342",
    },
    CONTINUED_BPE: {
        "author": "Purason, Taido and Chizhov, Pavel and Yamshchikov, Ivan P. and Fishel, Mark",
        "title": "Teaching Old Tokenizers New Words: Efficient Tokenizer Adaptation for Pretrained Models",
        "booktitle": "Findings of the Association for Computational Linguistics: EACL 2026",
        "year": "2026",
        "doi": "10.18653/v1/2026.findings-eacl.341",
    },
    KNESER_NEY: {
        "author": "Kneser, Reinhard and Ney, Hermann",
        "title": "Improved Backing-off for {M}-gram Language Modeling",
        "booktitle": "International Conference on Acoustics, Speech, and Signal Processing",
        "year": "1995",
        "pages": "181--184",
        "doi": "10.1109/ICASSP.1995.479394",
    },
    MODIFIED_KNESER_NEY: {
        "author": "Chen, Stanley F. and Goodman, Joshua",
        "title": "An Empirical Study of Smoothing Techniques for Language Modeling",
        "journal": r"Computer Speech \& Language",
        "volume": "13",
        "number": "4",
        "year": "1999",
        "pages": "359--394",
        "doi": "10.1006/csla.1999.0128",
    },
    PAIRED_BOOTSTRAP: {
        "author": "Koehn, Philipp",
        "title": "Statistical Significance Tests for Machine Translation Evaluation",
        "booktitle": "Proceedings of the 2004 Conference on Empirical Methods in Natural Language Processing",
        "year": "2004",
        "pages": "388--395",
        "url": "https://aclanthology.org/W04-3250",
    },
    PREMIUM: {
        "author": "Petrov, Aleksandar and La Malfa, Emanuele and Torr, Philip H. S. and Bibi, Adel",
        "title": "Language Model Tokenizers Introduce Unfairness Between Languages",
        "booktitle": "Advances in Neural Information Processing Systems",
        "year": "2023",
        "url": "https://arxiv.org/abs/2305.15425",
    },
    RENYI_EFFICIENCY: {
        "author": r"Zouhar, Vil{\'e}m and Meister, Clara and Gastaldi, Juan Luis and Du, Li and Sachan, Mrinmaya "
        "and Cotterell, Ryan",
        "title": "Tokenization and the Noiseless Channel",
        "booktitle": f"Proceedings of the 61st {_ACL}",
        "year": "2023",
        "url": "https://aclanthology.org/2023.acl-long.284",
    },
}


def known(keys: Iterable[str]) -> list[str]:
    """Each key once. A project file, which anyone may have written, can name others."""
    return [key for key in dict.fromkeys(keys) if key in _ENTRIES]


def to_bibtex(keys: Iterable[str]) -> str:
    entries = []
    for key in known(keys):
        fields = _ENTRIES[key]
        kind = "article" if "journal" in fields else "inproceedings"
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
        entries.append(f"@{kind}{{{key},\n{lines}}}\n")
    return "\n".join(entries)
