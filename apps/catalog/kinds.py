"""The starter vocabulary for fashion and home: what kind of product a type name or a title names."""

import re
from typing import NamedTuple

from ml.colors import families_named, is_color_name
from ml.words import words


class Kind(NamedTuple):
    name: str  # fit to be a category's name
    group: str  # the place it takes in a look or a room


# Group, kind, nouns. A hyphen joins the two words of one noun, which beats its last word alone.
VOCABULARY = {
    "tops": {
        "T-shirts": "tee t-shirt tshirt tank tank-top cami camisole polo polo-shirt poloshirt henley singlet",
        "Shirts": "shirt blouse button-up button-down tunic",
        "Tops": "top bodysuit bustier",
    },
    "knitwear": {
        "Sweaters": "sweater jumper pullover knit knitwear turtleneck roll-neck crew-neck sweater-vest",
        "Sweatshirts": "sweatshirt hoodie hoody",
        "Cardigans": "cardigan",
    },
    "outerwear": {
        "Coats": "coat overcoat raincoat trenchcoat trench parka peacoat anorak cape poncho",
        "Jackets": "jacket outerwear bomber windbreaker overshirt",
        "Blazers": "blazer sport-coat",
        "Vests": "vest gilet waistcoat",
    },
    "bottoms": {
        "Trousers": "trouser pant chino slack culotte jogger sweatpant capri bottoms",
        "Jeans": "jean denim jegging",
        "Leggings": "legging",
        "Shorts": "shorts bermuda",
        "Skirts": "skirt skort miniskirt",
    },
    "dresses": {
        "Dresses": "dress sundress shirtdress gown",
        "Jumpsuits": "jumpsuit playsuit romper dungaree overall",
    },
    "footwear": {
        "Shoes": "shoe footwear loafer brogue moccasin heel espadrille clog mule",
        "Sneakers": "sneaker trainer high-top low-top",
        "Boots": "boot bootie",
        "Sandals": "sandal flip-flop",
        "Slippers": "slipper",
    },
    "bags": {"Bags": "bag handbag tote clutch satchel purse duffel crossbody", "Backpacks": "backpack rucksack"},
    "jewellery": {
        "Earrings": "earring",
        "Necklaces": "necklace choker",
        "Bracelets": "bracelet bangle",
        "Rings": "ring",
        "Jewellery": "jewellery jewelry brooch",
        "Watches": "watch",
    },
    "accessories": {
        "Belts": "belt",
        "Scarves": "scarf scarves shawl foulard kerchief bandana",
        "Hats": "hat cap beanie beret fedora",
        "Gloves": "glove mitten mitt",
        "Sunglasses": "sunglasses eyewear",
        "Ties": "tie necktie",
        "Wallets": "wallet card-holder",
    },
    "hosiery": {"Socks": "sock", "Tights": "tights stocking hosiery"},
    "underwear": {
        "Bras": "bra bralette",
        "Underwear": "underwear undergarment lingerie brief boxer knicker panty pantie thong boxer-shorts",
    },
    "swimwear": {"Swimwear": "swimwear swimsuit bikini tankini bikini-top bikini-bottom bikini-bottoms swim-shorts"},
    "nightwear": {"Nightwear": "nightwear sleepwear pyjama pajama nightgown nightdress robe bathrobe dressing-gown"},
    "seating": {
        "Sofas": "sofa couch loveseat settee sectional sofa-bed",
        "Armchairs": "armchair recliner",
        "Chairs": "chair",
        "Stools": "stool footstool ottoman pouffe pouf bench",
    },
    "tables": {
        "Tables": "table",
        "Coffee tables": "coffee-table side-table end-table",
        "Bedside tables": "bedside-table nightstand",
        "Desks": "desk",
    },
    "beds": {"Beds": "bed bed-frame daybed", "Mattresses": "mattress"},
    "storage": {
        "Wardrobes": "wardrobe dresser armoire",
        "Shelves": "shelf shelves shelving shelving-unit bookcase",
        "Cabinets": "cabinet sideboard cupboard tv-bench",
    },
    "lighting": {"Lamps": "lamp lighting chandelier sconce wall-light ceiling-light pendant-light"},
    "textiles": {
        "Rugs": "rug carpet",
        "Doormats": "doormat door-mat",
        "Cushions": "cushion cushion-cover throw-pillow",
        "Throws": "throw blanket bedspread",
        "Curtains": "curtain drape",
        "Bedding": "bedding bedlinen duvet quilt comforter duvet-cover quilt-cover pillowcase pillow-case pillow",
    },
    "decor": {"Mirrors": "mirror", "Vases": "vase planter plant-pot", "Candles": "candle candle-holder candlestick"},
    "tableware": {
        "Plates": "plate platter dinnerware",
        "Bowls": "bowl",
        "Mugs": "mug teacup",
        "Teapots": "teapot tea-pot",
        "Glassware": "glassware tumbler wine-glass carafe",
        "Cutlery": "cutlery flatware",
        "Table linen": "tablecloth placemat place-mat napkin table-runner",
    },
    "bath": {
        "Taps": "tap faucet basin-mixer bath-filler",
        "Basins": "basin washbasin sink wash-stand",
        "Showers": "shower shower-head showerhead shower-set",
        "Bath hardware": "towel-bar towel-rail towel-ring towel-holder robe-hook roll-holder",
        "Bath accessories": "soap-dish soap-dispenser toothbrush-holder shower-curtain",
        "Towels": "towel washcloth bath-sheet",
        "Bath mats": "bath-mat bathmat bath-rug",
    },
}
HOME_GROUPS = {"seating", "tables", "beds", "storage", "lighting", "textiles", "decor", "tableware", "bath"}
# Nouns that end in one of ours and are something else.
STRANGERS = """sleeping-bag tea-bag trash-bag bin-bag bean-bag camera-bag paper-towel tea-towel key-ring napkin-ring
    lens-cap oven-glove oven-mitt table-top counter-top heat-sink wall-plate dog-bed pet-bed life-jacket
    cosmetic-bag makeup-bag wash-bag storage-bag laundry-bag lunch-bag bed-skirt"""
# In the singular these describe something else: "short sleeve", "bottom bracket", "tight fit".
_PLURAL_ONLY = {"shorts", "bottoms", "tights"}
# A garment after one of these is not worn as that garment: pyjama trousers are nightwear.
_OVERRIDING = {"pyjama", "pajama", "bikini"}

_AFTERTHOUGHT = re.compile(r"\s(?:with|for|in|of|by|w|[-\u2013\u2014|])\s|\(", re.IGNORECASE)
SECTION_BREAK = re.compile(r"\s[-\u2013\u2014|]\s|:\s")
# A title that starts so names an accessory, and what follows the dash is what it fits.
_ACCESSORY = re.compile(
    r"\s(for|with)\s|\b(kit|strap|cover|case|lace|liner|refill|spare|replacement|part|polish|cleaner|spray|care|card|"
    r"holder|hanger|rack|stand|pattern)s?$",
    re.IGNORECASE,
)
_AND = re.compile(r"[,&/+]|\sand\s", re.IGNORECASE)
_TRAILING = set(words("s men mens women womens unisex kids girls boys set pack pair"))


def _tokens(text: str) -> list[str]:
    return [word if word in _PLURAL_ONLY else words(word)[0] for word in re.findall(r"[^\W_]+", text.casefold())]


_KIND_OF: dict[tuple[str, ...], Kind | None] = {
    **{
        tuple(_tokens(noun)): Kind(name, group)
        for group, kinds in VOCABULARY.items()
        for name, nouns in kinds.items()
        for noun in nouns.split()
    },
    **{tuple(_tokens(noun)): None for noun in STRANGERS.split()},
}


def kind_named(text: str) -> Kind | None:
    """By the head noun: a shirt dress is a dress, a dress shirt is a shirt, and shoe polish is neither.

    Where the words before a dash name no kind, as in "Norda - Wool Scarf", they are taken for a brand or a series.
    """
    for place, section in enumerate(SECTION_BREAK.split(text)):
        if place and is_color_name(section.casefold().split()):
            continue
        kind = next(filter(None, reversed(kinds_named(section))), None)
        if kind or _ACCESSORY.search(section) or tuple(_tokens(section)[-2:]) in _KIND_OF:
            return kind
    return None


def kinds_named(text: str) -> list[Kind | None]:
    """One entry for each thing that a name lists, as "Coats & Jackets" does; None for a thing we have no word for."""
    return [_head(thing) for thing in things_named(text)]


def things_named(text: str) -> list[str]:
    """Without what follows "with" or "in": "Jars & boxes with lids" names jars and boxes."""
    return [part for part in _AND.split(_AFTERTHOUGHT.split(text)[0]) if part.strip()]


def _head(phrase: str) -> Kind | None:
    tokens = _tokens(phrase)
    while tokens:
        for noun in (tuple(tokens[-2:]), tuple(tokens[-1:])):
            if noun in _KIND_OF:
                overriding = [word for word in tokens if word in _OVERRIDING]
                return _KIND_OF[(overriding[0],) if overriding else noun]
        last = tokens.pop()
        if not (last in _TRAILING or last.isdigit() or families_named(last)):
            break
    return None
