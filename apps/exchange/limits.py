"""How much an import takes. Each limit is well above what real shops bring, and docs/files.md lists them."""

from apps.core.errors import Refused

MB = 1 << 20

FILE_BYTES = 1024 * MB  # as uploaded or fetched, and again once unpacked
LOG_BYTES = 16_384 * MB  # of a CSV file of native events, which is read in pieces
LOG_ROWS = 200_000_000
WORKBOOK_BYTES = 400 * MB  # the XML inside, which is held in memory several times over
PICTURE_BYTES = 25 * MB
PICTURE_PIXELS = 50_000_000
PACKED_FILES = 500_000
CELLS = 250_000_000
WORKBOOK_CELLS = 40_000_000
ROWS = 50_000_000
COLUMNS = 1_000
CELL_LENGTH = 1_000_000
NAME_LENGTH = 255  # of a SKU, a collection's name or one level of a category
CATEGORY_DEPTH = 10
CATEGORY_BYTES = 2_000
LIST_LENGTH = 2_500  # of tags, variants or links of one product
PRICE = 10**11
QUANTITY = 10**9


def check_size(name: str, size: int, most: int) -> None:
    if size > most:
        raise Refused(f"{name} holds more than {most // MB:,} MB. Split it into several files.")
