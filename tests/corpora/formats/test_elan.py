import pytest

from tokenloupe.corpora.loading import Inputs
from tokenloupe.errors import CorpusError

from ...support import data
from ..samples import texts
from .reading_back import gold, offered, units

TYPES = """<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="top"/>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="gesture" CONTROLLED_VOCABULARY_REF="gestures"/>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="same" CONSTRAINTS="Symbolic_Association"/>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="parts" CONSTRAINTS="Symbolic_Subdivision"/>"""


def tier(name, kind, annotations, attributes):
    body = "".join(f"<ANNOTATION>{annotation}</ANNOTATION>" for annotation in annotations)
    return f'<TIER TIER_ID="{name}" LINGUISTIC_TYPE_REF="{kind}" {attributes}>{body}</TIER>'


def timed(name, values, kind="top", attributes=""):
    """`values` are by the second that they start at."""
    annotations = []
    for second, value in values.items():
        slots = f'TIME_SLOT_REF1="t{second}" TIME_SLOT_REF2="t{second + 1}"'
        annotations.append(
            f'<ALIGNABLE_ANNOTATION ANNOTATION_ID="{name}{second}" {slots}>'
            f"<ANNOTATION_VALUE>{value}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION>"
        )
    return tier(name, kind, annotations, attributes)


def child(name, parent, values, attributes=""):
    """`values` are by their parent's number. A list subdivides it, and is written last part first."""
    annotations = []
    kind = "same"
    for number, value in values.items():
        parts = {str(number): value}
        if isinstance(value, list):
            kind = "parts"
            parts = {f"{number}.{position}": part for position, part in enumerate(value)}
        previous = ""
        for part_number, part in parts.items():
            annotations.append(
                f'<REF_ANNOTATION ANNOTATION_ID="{name}{part_number}" ANNOTATION_REF="{parent}{number}" {previous}>'
                f"<ANNOTATION_VALUE>{part}</ANNOTATION_VALUE></REF_ANNOTATION>"
            )
            previous = f'PREVIOUS_ANNOTATION="{name}{part_number}"'
    return tier(name, kind, reversed(annotations), f'PARENT_REF="{parent}" {attributes}')


def document(*tiers):
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{second}" TIME_VALUE="{second}000"/>' for second in range(12))
    return f"<ANNOTATION_DOCUMENT><TIME_ORDER>{slots}</TIME_ORDER>{''.join(tiers)}{TYPES}</ANNOTATION_DOCUMENT>"


def test_speakers_are_one_text_with_its_translation_and_morphemes(write):
    tiers = [
        child("mb@A", "word@A", {"1.0": ["ev", "-ler"], "1.1": ["yan", "-dı"]}),
        child("ge@A", "mb@A", {"1.0.0": "house", "1.0.1": "-PL"}),
        timed("gestures", {2: "wave"}, "gesture"),
        timed("ref@A", {1: "tale.001", 10: "tale.003"}),
        child("tx@A", "ref@A", {1: "Evler yandı.", 10: "Dün."}, 'LANG_REF="tur"'),
        child("word@A", "tx@A", {1: ["Evler", "yandı"]}),
        child("ft@A", "ref@A", {1: "The houses burned.", 10: "Yesterday."}, 'LANG_REF="eng"'),
        child("notes@A", "ref@A", {1: "She laughs while saying this."}, 'LANG_REF="eng"'),
        timed("ref@B", {5: "tale.002"}),
        child("tx@B", "ref@B", {5: "Ne zaman?"}, 'LANG_REF="tur"'),
    ]
    path = write("tale.xml", document(*tiers))
    assert texts(path) == {
        "tur_Latn": ["Evler yandı.", "Ne zaman?", "Dün."],
        "eng_Latn": ["The houses burned.", "", "Yesterday."],
    }
    assert set(offered(path)) == {
        "gestures",
        "ref",
        "ref@A",
        "ref@B",
        "tx@A",
        "tx@B",
        "word@A",
        "mb@A",
        "ge@A",
        "notes@A",
    }
    assert units(path, column="tx@B") == [["Ne zaman?"]]
    assert gold(path) == (["Ev|ler", "yan|dı"], [])


def test_independent_tiers_are_aligned_only_where_their_times_are_the_same(write):
    tiers = [
        timed("Free translation", {1: "The houses have all burned.", 3: "Yesterday."}),
        timed("Ayşe", {1: "Evler yandı.", 3: "Dün."}),
        child("cut", "Ayşe", {1: "ev-ler yan-dı", 3: "dün"}),
        timed("Radio", {2: "Haberler."}),
    ]
    path = write("tale.eaf", document(*tiers))
    assert units(path) == [["Evler yandı.", "Dün."], ["The houses have all burned.", "Yesterday."]]
    assert offered(path)["Radio"] == ["Haberler."]
    assert gold(path) == (["Ev|ler", "yan|dı", "Dün"], [])


def test_participants_are_speakers(write):
    tiers = [
        timed("S1", {3: "Dün."}, attributes='PARTICIPANT="A"'),
        timed("S2", {1: "Ne?"}, attributes='PARTICIPANT="B"'),
    ]
    assert units(write("tale.eaf", document(*tiers))) == [["Ne?", "Dün."]]


def test_a_broken_reference_is_named(write):
    with pytest.raises(CorpusError, match="damaged: it refers to 'tx7'"):
        units(write("tale.eaf", document(timed("tx", {1: "Dün."}), child("ft", "tx", {7: "Yesterday."}))))


def test_a_real_file():
    path = data("field/sample_2.8.eaf")
    (text,) = units(path)
    assert (len(text), sum(map(len, text))) == (399, 9177)
    assert len(offered(path)) == 5


SPOKEN = {1: "Evler yandı.", 3: "Dün."}
TRANSLATED = {1: "The houses burned.", 3: "Yesterday."}


@pytest.mark.parametrize(
    ("tiers", "codes"),
    [
        ([timed("Mari", SPOKEN)], ["tur_Latn"]),
        ([timed("Tamil", SPOKEN), timed("Anna", {2: "Ne?"})], ["tur_Latn"]),
        (
            [timed("Tamil", SPOKEN), child("English", "Tamil", TRANSLATED, 'PARTICIPANT="Tamil"')],
            ["tur_Latn", "eng_Latn"],
        ),
        ([timed("Mari", SPOKEN), child("ft-Mari", "Mari", TRANSLATED)], ["tur_Latn", "ft-Mari"]),
        ([timed("Azerbaijani", SPOKEN)], ["aze_Latn"]),
        ([timed("Gagauz", SPOKEN), timed("English", TRANSLATED)], ["gag_Latn", "eng_Latn"]),
    ],
)
def test_a_speakers_name_is_no_language(write, tiers, codes):
    texts, _, _ = Inputs([write("tur.eaf", document(*tiers))]).read()
    assert [text.language.code for text in texts] == codes
