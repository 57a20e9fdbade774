"""A supplemental feed that gives every variant its product's accessories."""

import re
from collections.abc import Sequence

from apps.exchange.exports.target import Entry, Files, Target
from apps.exchange.formats.google import ACCESSORY
from apps.exchange.writing import as_csv

MOST = 30
RELATED_ID = re.compile(r"[A-Za-z0-9_-]+")


def write(entries: Sequence[Entry], stem: str, headers: dict[str, str]) -> Files:
    rows = [["id", "related_product"]]
    for entry in entries:
        other_relations = list(filter(None, entry.echo.get("related_product", "").split(",")))
        related = other_relations + [ACCESSORY + id for id in entry.links["related_product"]]
        rows += [[id, ",".join(related[:MOST])] for id in entry.echo["ids"]]
    return {f"{stem}.tsv": as_csv(rows, "\t")}


TARGET = Target(
    "google",
    "Google Merchant Center",
    "accessories",
    write,
    "In Merchant Center, add the file as a supplemental source, or replace the one that is there.",
    overwrites=False,
    linkable=lambda id, echo: bool(RELATED_ID.fullmatch(id)),
    unlinkable_because="Google takes only letters, digits, _ and - in a related product's id",
)
