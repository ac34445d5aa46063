"""Orders a category's labels by meaning: no before yes, rating scales, and bands such as '18-40'.

It also recognises a survey's non-answers, such as "Don't know".
"""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

_NO = {"no", "false", "negative", "hayir", "yanliş", "yanlis", "yok", "negatif", "olumsuz", "nein", "falsch"}
_YES = {"yes", "true", "positive", "evet", "doğru", "dogru", "var", "pozitif", "olumlu", "ja", "wahr"}
_INITIALS = (("n", "y"), ("f", "t"), ("h", "e"))
"""These count only as a pair, since F alone may also mean female."""
_SCALES = (
    "none|no|yok|hiç < very low|çok düşük|çok az|sehr niedrig|muy bajo < low|lo|düşük|az|niedrig|gering|bajo"
    "|faible < lower middle|medium low|alt orta < medium|med|mid|middle|moderate|average|normal|orta|mittel"
    "|medio|moyen < upper middle|medium high|üst orta < high|hi|yüksek|çok|fazla|hoch|alto|élevé < very high"
    "|vhigh|çok yüksek|çok fazla|sehr hoch|muy alto < extreme|critical|urgent|extremely high|kritik|acil",
    "strongly disagree|disagree strongly|disagree completely|completely disagree|totally disagree"
    "|kesinlikle katılmıyorum|hiç katılmıyorum|tamamen katılmıyorum|stimme überhaupt nicht zu < disagree"
    "|katılmıyorum|stimme nicht zu < somewhat disagree|disagree somewhat|mostly disagree|tend to disagree"
    " < slightly disagree|kısmen katılmıyorum|biraz katılmıyorum < neutral|undecided|neither"
    "|neither agree nor disagree|neither agree or disagree|neither disagree nor agree|kararsızım|kararsız"
    "|nötr|ne katılıyorum ne katılmıyorum|ne katılıyorum ne de katılmıyorum|weder noch < slightly agree"
    "|az katılıyorum|biraz katılıyorum|kısmen katılıyorum < somewhat agree|agree somewhat|mostly agree"
    "|tend to agree|orta düzeyde katılıyorum < agree|katılıyorum|stimme zu < çok katılıyorum"
    " < strongly agree|agree strongly|agree completely|completely agree|totally agree|kesinlikle katılıyorum"
    "|tamamen katılıyorum|stimme voll zu",
    "terrible|awful|berbat < very bad|very poor|çok kötü|çok zayıf|sehr schlecht < bad|poor|kötü|zayıf"
    "|schlecht < below average < fair|geçer < average|ok|okay|neutral|moderate|medium|normal|acceptable"
    "|satisfactory|neither good nor bad|orta|fena değil|idare eder|vasat|ne iyi ne kötü|mittel"
    " < above average < good|iyi|gut < very good|great|çok iyi|pekiyi|sehr gut < excellent|mükemmel"
    "|ausgezeichnet < outstanding",
    "extremely dissatisfied < very dissatisfied|very unsatisfied|not at all satisfied|hiç memnun değilim"
    "|hiç memnun değil|sehr unzufrieden < dissatisfied|unsatisfied|not satisfied|memnun değilim|memnun değil"
    "|unzufrieden < somewhat dissatisfied < neutral|neither satisfied nor dissatisfied|kararsızım|orta|nötr"
    " < somewhat satisfied|kısmen memnunum < satisfied|memnunum|memnun|zufrieden < very satisfied"
    "|çok memnunum|çok memnun|sehr zufrieden < extremely satisfied",
    "never|hiç|hiçbir zaman|asla|nie < almost never|very rarely < rarely|seldom|nadiren|selten"
    " < occasionally|ara sıra < sometimes|bazen|manchmal < often|frequently|sık|sık sık|sıklıkla|oft"
    " < very often|usually|mostly|most of the time|çoğu zaman|çoğunlukla|genellikle < almost always < always"
    "|her zaman|daima|immer",
    "extremely unlikely < very unlikely|not at all likely < unlikely < somewhat unlikely < neutral"
    "|neither likely nor unlikely < somewhat likely < likely < very likely < extremely likely",
    "not at all important|not important at all|hiç önemli değil < not important|unimportant|önemsiz"
    "|önemli değil < slightly important|az önemli < somewhat important|moderately important|neutral|orta"
    "|kararsızım < important|önemli < very important|çok önemli < extremely important",
    "none|yok < minimal < mild|hafif < moderate|orta < moderately severe < severe|ağır|şiddetli"
    " < very severe|çok şiddetli < critical|kritik",
    "very small|extra small|çok küçük < small|küçük < medium|med|orta < large|big|büyük < very large"
    "|extra large|çok büyük",
)
"""These are well-known rating scales, lowest point first, in English, Turkish and a few other languages."""
_NON_ANSWERS = (
    "don't know|dont know|do not know|i don't know|i do not know|didn't know|don't remember|can't remember"
    "|dk|not sure|unsure|does not apply|doesn't apply|na|n/a|nap|iap|refused|refusal|refuse|declined"
    "|no answer|no response|no opinion|no reply|no data|nonresponse|non-response|missing|unknown"
    "|not applicable|not answered|not asked|not stated|not available|not ascertained|not known|not reported"
    "|inapplicable|skipped|can't say|cannot say|can't choose|cannot choose|prefer not to say"
    "|prefer not to answer|refused to answer|declined to answer|missing data|missing value|bilmiyor"
    "|bilmiyorum|bilinmiyor|cevapsız|cevap yok|cevap vermedi|cevap vermek istemiyor|yanıtsız|yanıt yok"
    "|cevap vermek istemiyorum|yanıt vermedi|yanıt vermek istemiyorum|fikri yok|fikrim yok|reddetti"
    "|kayıp veri|eksik veri|uygulanamaz|weiß nicht|keine angabe|verweigert|ne sait pas|nsp|refus"
    "|sans réponse|no sabe|no contesta|no responde|ns/nc|não sabe|não respondeu|non sa|non risponde"
    "|weet niet|geen antwoord|vet ikke|ved ikke|vet ej|vil ikke svare|nie wiem|odmowa|не знаю|отказ"
    "|затрудняюсь ответить"
)
_OTHER = ("other", "diger")
_NUMBER = r"\d+(?:[.,]\d+)*"
_BELOW = "<|≤|under |below |less than |fewer than |up to "
_BAND = re.compile(
    rf"(?P<below>{_BELOW})?(?:>|≥|over |above |more than )?=? ?[\[(]?[$€£₺]?(?P<start>{_NUMBER})"
    rf"(?: ?(?:[-–]|, ?|to ) ?[$€£₺]?(?P<end>{_NUMBER}|inf)[\])]?|\+)?(?P<words>(?: [^\W\d]+){{0,3}})"
)
_BELOW_WORDS = {"alti", "az", "less", "fewer", "under", "younger"}
_ABOVE_WORDS = {"or", "and", "more", "over", "older", "above", "ve", "veya", "daha", "uzeri", "ustu", "fazla"}
_MOST_SCALE_POINTS = 30


def is_non_answer(label: str) -> bool:
    """Return whether a survey's label, such as "Don't know", stands for the lack of an answer."""
    return any(_bare_words(part) in _non_answers() for part in (label, *re.split(r"[/,;(]| - | or ", label)))


def scale_order(labels: Sequence[str]) -> list[str]:
    """Return the labels from lowest to highest, or nothing if they form no scale. Non-answers come last."""
    if len(labels) > _MOST_SCALE_POINTS:
        return []
    answers = [label for label in labels if not is_non_answer(label) and _bare_words(label) not in _OTHER]
    if len(answers) < 2:
        return []
    words = {label: _bare_words(label) for label in answers}
    scale = next((known for known in _scale_ranks() if known.keys() >= set(words.values())), None)
    ranks = {label: scale[words[label]] for label in answers} if scale else _band_ranks(answers)
    if len(set(ranks.values())) < 2:
        return []
    return [*sorted(answers, key=ranks.__getitem__), *(label for label in labels if label not in ranks)]


def no_before_yes(labels: Sequence[str]) -> list[str]:
    """Return the labels with no first and yes second, or nothing if they do not mean those."""
    words = {label: label.replace("İ", "i").lower().replace("ı", "i").strip().rstrip(".") for label in labels}
    no = [label for label in labels if words[label] in _NO]
    yes = [label for label in labels if words[label] in _YES]
    for pair in _INITIALS:
        if sorted(words.values()) == sorted(pair):
            return sorted(labels, key=lambda label: pair.index(words[label]))
    others = [label for label in labels if label not in (*no, *yes)]
    if len(no) == len(yes) == 1:
        return [*no, *yes, *others]
    return [*no, *others, *yes] if len(labels) == 2 and len(others) == 1 else []


@cache
def _non_answers() -> frozenset[str]:
    return frozenset(map(_bare_words, _NON_ANSWERS.split("|")))


@cache
def _scale_ranks() -> list[dict[str, int]]:
    def ranks(points: list[str]) -> dict[str, int]:
        return {_bare_words(label): rank for rank, point in enumerate(points) for label in point.split("|")}

    return [ranks(scale.split(" < ")) for scale in _SCALES]


def _bare_words(label: str) -> str:
    """Return the label's words, with no capitals, accents, or number in front as in '1 - Poor'."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", label).replace("ı", "i")
    letters = unicodedata.normalize("NFKD", spaced).casefold()
    words = re.findall(r"[^\W_]+", "".join(letter for letter in letters if not unicodedata.combining(letter)))
    return " ".join(words[1:] if len(words) > 1 and words[0].isdecimal() else words)


def _band_ranks(labels: Sequence[str]) -> dict[str, int]:
    """Rank bands such as '<18', '18-40' and '65+'. They must share their unit, and must not overlap."""
    spans = {}
    units = set()
    for label in labels:
        if not (band := _BAND.fullmatch(label.strip().lower())):
            return {}
        words = _bare_words(band["words"]).split()
        start = _parse_number(band["start"])
        end = _parse_number(band["end"] or band["start"])
        spans[label] = (-math.inf, end) if band["below"] or _BELOW_WORDS & set(words) else (start, end)
        unit = [word.removesuffix("s") for word in words if word not in _BELOW_WORDS | _ABOVE_WORDS]
        units.add(" ".join(unit))
    ordered = sorted(spans.values())
    are_apart = all(low <= high <= above for (low, high), (above, _) in pairwise([*ordered, (math.inf, 0)]))
    has_a_range = any(low < high for low, high in ordered)
    is_a_scale = are_apart and has_a_range and len(units - {""}) < 2
    return {label: ordered.index(span) for label, span in spans.items()} if is_a_scale else {}


def _parse_number(digits: str) -> float:
    plain = re.sub(r"[.,](?=\d{3}\b)", "", digits).replace(",", ".")
    return float(plain) if plain.count(".") < 2 else math.nan
