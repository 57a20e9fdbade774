"""One export: the files for a platform, the files that undo them, and an account of what they change."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from apps.catalog.models import Product
from apps.core.errors import Refused
from apps.exchange.exports import google, magento, native, plan, shopify, woocommerce
from apps.exchange.exports.plan import Change
from apps.exchange.exports.target import Files, Target
from apps.exchange.models import Platform
from apps.exchange.report import Progress, unwatched
from apps.exchange.storing.listings import OURS_ALONE
from apps.recommend.engine import engine as current_engine

TARGETS = {target.name: target for target in (shopify.TARGET, woocommerce.TARGET, magento.TARGET, google.TARGET)}
FRESH = timedelta(days=1)


@dataclass(frozen=True)
class Export:
    files: Files
    summary: str
    warnings: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    steps: str = ""

    def save(self, folder: Path) -> list[Path]:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            (folder / name).write_bytes(content)
        return [folder / name for name in self.files]

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.summary, *self.warnings, self.steps]))


def export(format: str, *, dry_run: bool = False, progress: Progress = unwatched) -> Export:
    """The lists are those that the API gives now. A dry run is not remembered as sent, so its files are not for use."""
    engine = current_engine()
    if engine.release is None:
        raise Refused("There is nothing to export before the first refresh.")
    if format == "native":
        listed = Product.objects.filter(delisted=False, id__lte=engine.shelf.ids[-1]).order_by("id")
        anchors = engine.shelf.rows(list(listed.values_list("id", flat=True))).tolist()
        return Export(*native.write(engine, anchors, progress))
    target, platform = TARGETS[format], Platform.objects.filter(name=format).first()
    if not (listings := plan.listings_for(engine, target)):
        raise Refused(
            f"Import the product export from {target.label} first. Without it, GoesWith knows neither which products "
            "that shop has nor which links it would overwrite."
        )
    everything = list(plan.plan(engine, target, listings, progress))
    # Each supplemental feed replaces the last, so it holds every product.
    changes = [change for change in everything if change.is_due or format == "google"]
    headers = platform.headers if platform else {}
    files: Files = {}
    if changes:
        files |= target.write([change.entry(change.new) for change in changes], format, headers)
    if undone := [change for change in everything if change.needs_restoring or format == "google"]:
        files |= target.write([change.entry(change.own) for change in undone], f"{format}_restore", headers)
    due = [change for change in everything if change.is_due]
    summary = f"The links of {len(due):,} of {len(everything):,} products change."
    warnings = list(_warnings(target, platform, due, len(listings) - len(everything)))
    result = Export(files, summary, warnings, due, target.steps if changes else "")
    files["changes.txt"] = "\n".join([str(result), "", *(line for change in due for line in _account(change))]).encode()
    if not dry_run:
        with transaction.atomic():
            plan.remember(changes)
    return result


def _warnings(target: Target, platform: Platform | None, changes: list[Change], unwritable: int) -> Iterator[str]:
    if platform is None:
        yield "No Google feed was imported, so the ids are your SKUs. Check that Merchant Center has the same."
    elif timezone.now() - platform.imported > FRESH:
        risk = "titles, options and links" if target.name == "shopify" else "links"
        yield (
            f"The last import from {target.label} was on {timezone.localdate(platform.imported):%d %B %Y}. "
            f"These files would undo what was done to {risk} since. Import a new export first."
        )
    if platform and target.name != "google" and not set(target.columns) & set(platform.headers):
        yield (
            f"The export from {target.label} had no column of links. If any were set by hand, these files replace them "
            "and the restore file cannot bring them back."
        )
    if left_out := sum(len(change.left_out) for change in changes):
        yield f"Links set by hand that the rules or a merchandiser keep out: {left_out:,}. The restore file has them."
    if unwritable:
        yield f"Products left out, as {target.label} could not take them safely: {unwritable:,}."


def _account(change: Change) -> Iterator[str]:
    yield f"{change.sku} ({change.title})"
    for column, skus in change.new.items():
        if column != OURS_ALONE or skus or change.before[column]:
            yield f"  {column}: {', '.join(change.before[column]) or 'none'}  →  {', '.join(skus) or 'none'}"
    if change.left_out:
        yield f"  set by hand, and left out: {', '.join(change.left_out)}"
