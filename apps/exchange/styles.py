"""Tells from their titles which products are colours or sizes of one thing."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from apps.catalog.kinds import SECTION_BREAK, kind_named
from ml.colors import PLAIN_WORDS, SHADE_WORDS, is_color_name

ENDING, WORD = re.compile(r"(.+)( in | [-–—|/] |, | \()(.{1,40})"), re.compile(r"\w+")
# Green tea and black tea are two products, not one in two colours.
SORTED_BY_COLOR = re.compile(r"\b(tea|wine|pepper|rice|beans?|lentils?|chocolate|sugar|curry|pesto|juice|clay)\b")
SIZE = re.compile(
    r"\d+([.,/x]\d+)*(x|mm|cm|m|ml|cl|l|mg|g|kg|oz|lbs?|in|ft|gb|tb|w|pcs|pk|er)?|\d?x*[sl]|m|x|mm|cm|ml|cl|mg|g|kg|"
    r"fl|oz|lbs?|in|inch(es)?|ft|foot|feet|lit(re|er)s?|grams?|gb|tb|pcs|pack|of|size|eu|uk|us|"
    r"extra|mini|small|medium|large|big|regular|single|double|twin|full|queen|king|"
    r"größe|grösse|gr|klein|mittel|gross|taille|petite?|moyen(ne)?|grande?|talla|pequeñ[oa]|median[oa]|"
    r"taglia|piccol[oa]|medi[oa]|maat|middel|groot|tamanho|pequen[oa]|médi[oa]"
)


class Member(NamedTuple):
    title: str
    category: str
    options: str  # the values of its attributes


def style(brand: str, title: str, color: str, kind: str) -> str:
    """The brand and the title without its colour; and the kind, since a brand may give a board and a boot one name."""
    brand, title, color = (unicodedata.normalize("NFC", text) for text in (brand, title, color))
    return " · ".join(filter(None, [brand.casefold(), _without_color(title, color), kind.casefold()]))


def are_variants(group: str, members: Sequence[Member]) -> bool:
    """Whether the members of the group with this title are one thing in several sizes, colours or flavours."""
    if len(members) < 2 or len({kind_named(member.title) for member in members} - {None}) > 1:
        return False
    names = [_without_size(member.title) for member in members]
    shared = frozenset.intersection(*names)
    if all(name <= shared | _words(member.options) for name, member in zip(names, members, strict=True)):
        return bool(shared) or not any(names)
    named_after_group = all(SECTION_BREAK.split(member.title)[0].casefold() == group.casefold() for member in members)
    return named_after_group and len({member.category for member in members}) == 1 and bool(members[0].category)


def _without_color(title: str, color: str) -> str:
    """Drops the words of the product's own colour anywhere, and other colour words after the last separator."""
    title, own = title.casefold(), _words(color)
    if parts := ENDING.fullmatch(title[:300]):
        title = f"{parts[1]} {_ending_without_color(parts[2], parts[3])}"
    words = WORD.findall(title)
    return " ".join([word for word in words if word not in own and word != "in"] or words) or title


@lru_cache(maxsize=10_000)
def _ending_without_color(separator: str, ending: str) -> str:
    words = WORD.findall(ending)
    # After "in", an unknown word before a colour is a shade, as in "Scarf in Jasper Blue".
    if is_color_name(words[-1:] if separator == " in " and len(words) <= 3 else words):
        return ""
    if SORTED_BY_COLOR.search(ending):
        return ending
    return " ".join(
        word
        for word, following in pairwise([*words, ""])
        if word not in PLAIN_WORDS and not (word in SHADE_WORDS and following in PLAIN_WORDS)
    )


def _without_size(title: str) -> frozenset[str]:
    return frozenset(word for word in _words(_without_color(title, "")) - PLAIN_WORDS if not SIZE.fullmatch(word))


@lru_cache(maxsize=10_000)
def _words(text: str) -> frozenset[str]:
    return frozenset(WORD.findall(text.casefold()))
