"""Says how each of a table's columns is used."""

import re

from apps.exchange import synonyms
from apps.exchange.formats import native, shopify_inventory, wix, woocommerce_headers
from apps.exchange.matching import Match
from apps.exchange.report import ATTRIBUTE, READ, UNUSED
from apps.exchange.tables import Table

# The columns that a platform's reader finds by a pattern, which its format therefore does not list.
BY_PATTERN = {
    "shopify": r"^option\d_|^google_shopping_(gender|age_group|google_product_category)$"
    r"|metafields_(.*_(color_pattern|gender|age_group|complementary_products)|goeswith_collection|seo_hidden)$",
    "woocommerce": rf"(?={woocommerce_headers.ATTRIBUTE.pattern}).*"
    rf"({woocommerce_headers.ATTRIBUTE_NAME.pattern}|{woocommerce_headers.ATTRIBUTE_VALUES.pattern})",
}
_WIX_WORDS = r"(handle|field|product|image|option|discount|name|description)(?=.)"  # Its headers have no spaces.


def label(column: str) -> str:
    """A format's column as people see it."""
    words = re.sub(_WIX_WORDS, r"\g<0> ", column) if column in wix.PRODUCTS.columns else column.replace("_", " ")
    return re.sub(r"\b(sku|url|id)\b", lambda word: word[0].upper(), words)


def column_uses(match: Match, table: Table) -> list[tuple[str, str]]:
    """Each header with its use: READ, "read as" another name, ATTRIBUTE or UNUSED."""
    uses = dict.fromkeys(table.headers, UNUSED)
    others = match.others(table)
    if match.format is native.PRODUCTS:
        uses |= dict.fromkeys(others, ATTRIBUTE)
    elif match.format is shopify_inventory.STOCK:
        uses |= dict.fromkeys(shopify_inventory.location_columns(match.applied(table)), f"{READ} as a location")
    elif pattern := BY_PATTERN.get(match.format.name):
        uses |= {key: READ for key in others if re.search(pattern, key)}
    for key in match.columns.values():
        columns = [column for column, source in match.columns.items() if source == key]
        uses[key] = READ if columns == [key] else f"{READ} as {' and '.join(map(label, columns))}"
    constants = [(f"(every row is a {value})", READ) for value in match.constants.values()]
    return [(table.headers[key], use) for key, use in uses.items()] + constants


def unread_stock(match: Match, table: Table) -> str:
    """The header of a filled column that is named like stock but has become an attribute, if there is one."""
    if match.format is not native.PRODUCTS or match.by_hand or "in_stock" in match.columns:
        return ""
    named = (key for key in synonyms.USUAL["in_stock"].split() if re.search("stock|inventory|availab", key))
    return next((table.headers[key] for key in named if key in table and (table.cells[key] != "").any()), "")
