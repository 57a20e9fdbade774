"""The catalog as arrays, one row a product."""

from dataclasses import dataclass, field
from enum import IntEnum

from ml.arrays import NO_ROWS, Codes, Floats, Mask, Rows

MOST_MEMBERS = 5  # of a collection, beside its anchor


class Gender(IntEnum):
    ANY = 0
    MALE = 1
    FEMALE = 2


class AgeGroup(IntEnum):
    ANY = 0
    ADULT = 1
    KIDS = 2


@dataclass(frozen=True)
class Catalog:
    category: Codes  # a node of the Tree
    style: Codes
    brand: Codes
    colors: Codes  # one bit a colour family; 0 when unknown
    gender: Codes
    age_group: Codes
    price: Floats  # NaN when unknown
    for_sale: Mask
    stock_share: Floats  # the share of its variants in stock
    language: Codes | None = None  # counted from 1, and 0 when unknown; None unless the shop has several
    translation_group: Codes | None = None  # shared by the translations of one product; None if there are none
    parts: Rows = field(default_factory=lambda: NO_ROWS.reshape(0, 2))  # pairs of a set and one of its parts

    def __len__(self) -> int:
        return len(self.category)


@dataclass(frozen=True)
class Content:
    """What products say and show. A row of vectors has length 1, or is zero where there is nothing to encode."""

    titles: list[str]
    descriptions: list[str]
    brands: list[str]
    categories: list[str]  # "A > B > C"
    tags: list[str]  # joined by spaces
    text_vectors: Floats | None = None
    picture_vectors: Floats | None = None
