"""Two files that set related products and cross-sells: Magento's update adds links, but never removes one."""

from collections.abc import Sequence

from apps.exchange.exports.target import Entry, Files, Target
from apps.exchange.formats.magento import EMPTY, LINKS
from apps.exchange.writing import as_csv


def write(entries: Sequence[Entry], stem: str, headers: dict[str, str]) -> Files:
    clearing = [["sku", *LINKS], *([entry.sku, *(EMPTY for _ in LINKS)] for entry in entries)]
    setting = [["sku", *(column for pair in LINKS.items() for column in pair)]]
    for entry in entries:
        lists = [entry.links[column] for column in LINKS]
        if any(lists):
            cells = (cell for skus in lists for cell in (skus, map(str, range(1, len(skus) + 1))))
            setting.append([entry.sku, *map(",".join, cells)])
    files = {f"{stem}_1_clear.csv": as_csv(clearing)}
    return files | {f"{stem}_2_set.csv": as_csv(setting)} if len(setting) > 1 else files


TARGET = Target(
    "magento",
    "Magento",
    "related products or cross-sells",
    write,
    "In Magento, choose System, then Import, with Products and Add/Update: first the file that clears, then the one "
    "that sets.",
    caution="If the shop has several stock sources, Magento is reported to add every imported product to the Default "
    "Source. Export Stock Sources before you upload these files, and compare afterwards.",
    linkable=lambda sku, echo: "," not in sku,
    unlinkable_because="Magento would split their SKUs at the comma",
)
