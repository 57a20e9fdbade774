"""One export: the files for a platform, the files that undo them, and an account of what they change."""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from django.db import transaction

from apps.catalog.models import Product
from apps.core.errors import Refused
from apps.core.locks import Lock, hold_until_commit
from apps.exchange.exports import google, magento, native, plan, safety, shopify, woocommerce
from apps.exchange.exports.plan import Change, Plan
from apps.exchange.exports.target import Files, Target
from apps.exchange.models import Listing, Platform
from apps.exchange.report import EXAMPLES, Progress, unwatched
from apps.recommend.engine import engine as current_engine

TARGETS = {target.name: target for target in (shopify.TARGET, woocommerce.TARGET, magento.TARGET, google.TARGET)}


@dataclass(frozen=True)
class Export:
    files: Files
    summary: str
    warnings: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    steps: str = ""
    questions: dict[str, tuple[str, str]] = field(default_factory=dict)  # see `safety.questions`

    @property
    def checksum(self) -> str:
        """It is the same for a preview and an export only if their files, changes and warnings are."""
        digest = hashlib.sha256()
        for name, content in self.files.items():
            digest.update(name.encode() + content)
        return digest.hexdigest()[:12]

    def save(self, folder: Path) -> list[Path]:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            (folder / name).write_bytes(content)
        return [folder / name for name in self.files]

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.summary, *self.warnings, self.steps]))


def export(
    format: str,
    *,
    dry_run: bool = False,
    answers: Collection[str] = (),
    previewed: str | None = None,
    progress: Progress = unwatched,
) -> Export:
    """The lists are those that the API gives now. A dry run is not remembered as sent, so its files are not for use.

    `answers` names the questions that a person has confirmed, and `previewed` is the checksum of the dry run they saw.
    """
    platform = Platform.objects.filter(name=format).first()
    engine = current_engine()
    if engine.release is None:
        raise Refused("There is nothing to export before the first refresh.")
    if format == "native":
        listed = Product.objects.filter(delisted=False, id__lte=engine.shelf.ids[-1]).order_by("id")
        anchors = engine.shelf.rows(list(listed.values_list("id", flat=True))).tolist()
        return _as_previewed(Export(*native.write(engine, anchors, progress)), previewed)
    target = TARGETS[format]
    questions = {name: texts for name, texts in safety.questions(target).items() if name not in answers}
    if questions and not dry_run:
        raise Refused("\n".join(map(unanswered, questions.items())))
    planned = plan.plan(engine, target, plan.listings_for(engine, target), progress)
    everything, headers = planned.changes, platform.headers if platform else {}
    files: Files = {}
    # Each supplemental feed replaces the last, so it holds every product.
    if changes := [change for change in everything if change.is_due or format == "google"]:
        files |= target.write([change.entry(change.new) for change in changes], format, headers)
    if undone := [change for change in everything if change.needs_restoring or format == "google"]:
        files |= target.write([change.entry(change.own) for change in undone], f"{format}_restore", headers)
    due = [change for change in everything if change.is_due]
    summary = f"The links of {len(due):,} of {len(everything):,} products change."
    warnings = list(_warnings(target, platform, planned))
    result = Export(files, summary, warnings, due, target.steps if changes else "", questions)
    files["changes.txt"] = "\n".join([str(result), "", *(line for change in due for line in _account(change))]).encode()
    _as_previewed(result, previewed)
    if platform and not dry_run:
        _remember(platform, changes, answers)
    return result


def _as_previewed(made: Export, previewed: str | None) -> Export:
    if previewed not in (None, made.checksum):
        raise Refused("The lists or the shop have changed since the preview, so no files were made. Preview again.")
    return made


def unanswered(question: tuple[str, tuple[str, str]]) -> str:
    flag, (reason, statement) = question
    return f"{reason} To confirm “{statement}”, add --{flag}."


@transaction.atomic
def _remember(platform: Platform, changes: list[Change], answers: Collection[str]) -> None:
    hold_until_commit(Lock.CATALOG)
    unchanged = Platform.objects.filter(name=platform.name, imported=platform.imported)
    if not unchanged.update(no_own_links=platform.no_own_links or safety.NO_OWN_LINKS in answers):
        raise Refused("An import ended while the lists were being made, so no files were made. Export again.")
    plan.remember(changes)


def _warnings(target: Target, platform: Platform | None, planned: Plan) -> Iterator[str]:
    if platform is None:
        yield "No Google feed was imported, so the ids are your SKUs. Check that Merchant Center has the same."
    if target.overwrites:
        listed = Listing.objects.filter(platform=target.name, product__delisted=False)
        lacking = listed.exclude(id__in=safety.confirmed(target)).order_by("product_id")
        if skus := list(lacking.values_list("product__sku", flat=True)):
            yield (
                f"Products left out, as the latest product export did not confirm them: {_some(skus)}. If the shop "
                "still has them, export all products again and import those files together."
            )
    if left_out := sum(len(change.left_out) for change in planned.changes if change.is_due):
        yield f"Links set by hand that the rules or a merchandiser keep out: {left_out:,}. The restore file has them."
    for reason, skus in planned.unwritten.items():
        yield f"Products that keep their present links: {_some(skus)}. This is because {reason}."
    for reason, skus in planned.unlinked.items():
        yield f"Products that are added to no list: {_some(skus)}. This is because {reason}."
    if target.caution:
        yield target.caution


def _some(skus: list[str]) -> str:
    return f"{len(skus):,} ({', '.join(skus[:EXAMPLES])}{', …' if len(skus) > EXAMPLES else ''})"


def _account(change: Change) -> Iterator[str]:
    yield f"{change.sku} ({change.title})"
    for column, before, after in change.lists:
        yield f"  {column}: {', '.join(before) or 'none'}  →  {', '.join(after) or 'none'}"
    if change.left_out:
        yield f"  set by hand, and left out: {', '.join(change.left_out)}"
