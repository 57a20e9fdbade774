"""Colour families, and the words by which shops name them."""

import re
from collections.abc import Iterable

# A family's place here is its bit in Catalog.colors and in every release: add at the end only.
WORDS = {
    "black": "black jet onyx ebony noir nero raven ink coal",
    "white": "white ivory cream ecru offwhite bone chalk pearl blanc alabaster",
    "gray": "gray grey charcoal anthracite slate graphite smoke ash heather pewter gunmetal cement",
    "beige": "beige sand natural nude khaki oatmeal stone taupe camel linen champagne birch beech bamboo rattan pine",
    "brown": "brown chocolate cognac tan coffee espresso mocha tobacco chestnut walnut oak caramel hazel acacia",
    "red": "red burgundy wine maroon crimson scarlet cherry bordeaux oxblood brick garnet ruby",
    "pink": "pink rose blush fuchsia magenta salmon",
    "orange": "orange rust coral peach apricot terracotta tangerine",
    "yellow": "yellow mustard lemon ochre saffron",
    "green": "green olive sage mint emerald forest moss lime army jade teal",
    "blue": "blue navy indigo denim cobalt azure sky turquoise aqua midnight marine petrol sapphire",
    "purple": "purple violet lilac lavender plum mauve aubergine",
    "gold": "gold golden brass",
    "silver": "silver steel stainless aluminium aluminum platinum",
    "chrome": "chrome",
    "nickel": "nickel",
    "bronze": "bronze copper",
    "clear": "clear transparent",
    "multi": "multi multicolor multicolour multicolored multicoloured rainbow",
}
FAMILIES = tuple(WORDS)
_FAMILY_OF = {word: family for family, words in WORDS.items() for word in words.split()}
# Most words above also name a material or a food. These are colours even before a noun.
PLAIN_WORDS = frozenset(
    """black white gray grey beige brown red pink orange yellow green blue purple navy noir nero blanc ivory ecru
    offwhite anthracite khaki taupe burgundy maroon crimson scarlet fuchsia magenta teal indigo turquoise mauve
    multicolor multicolour multicolored multicoloured""".split()  # noqa: SIM905
)
# These words are part of a colour's name when they stand beside a colour.
SHADE_WORDS = frozenset(
    """light dark pale deep bright soft dusty washed faded off hot neon pastel royal baby ice matte matt gloss
    metallic brushed polished satin antique vintage melange marl mix stripe striped check plaid print floral
    and""".split()  # noqa: SIM905
)


def is_color_name(words: list[str]) -> bool:
    """Whether these lower-case words name a colour and nothing else, as "light steel blue" does."""
    colors = [word for word in words if word not in SHADE_WORDS]
    return bool(colors) and all(word in _FAMILY_OF for word in colors)


def families_named(color: str) -> list[str]:
    """The families in a shop's colour: "Navy/White" has two, and "Slate Blue" is blue, as its last word says."""
    found = []
    for part in re.split(r"[;,/&+]| and | with ", color.casefold()):
        words = [word for word in re.findall(r"[^\W\d_]+", part) if word in _FAMILY_OF]
        plain = [word for word in words if word in WORDS]
        found += [_FAMILY_OF[word] for word in (plain or words)[-1:]]
    return list(dict.fromkeys(found))


def bits(families: Iterable[str]) -> int:
    return sum(1 << FAMILIES.index(family) for family in set(families))
