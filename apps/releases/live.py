"""Which release serves."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from django.utils import timezone

from apps.catalog.models import FormerSku
from apps.catalog.shelf import Shelf
from apps.core.array_files import standing
from apps.core.edits import editing
from apps.core.errors import Refused, StorageFailed
from apps.core.models import Edit, Topic, User
from apps.releases import fetching, folders
from apps.releases.models import Release

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Loaded:
    id: int
    contents: folders.Contents
    files: Mapping[Path, list[int]]  # as they stood when they were mapped

    def was_written_over(self) -> bool:
        """A file that was removed or replaced stays mapped as it was, but a write to it shows in memory at once."""
        for path, then in self.files.items():
            with suppress(FileNotFoundError):
                if (now := standing(path))[0] == then[0] and now[1:3] != then[1:3]:
                    return True
        return False


def load(release: Release, shelf: Shelf) -> Loaded:
    contents = folders.read(release.folder)
    _check_catalog(contents.skus, shelf.products)
    files = (folders.releases_folder() / release.folder).glob("*.npy")
    return Loaded(release.pk, contents, {path: standing(path) for path in files})


def check(release: Release, shelf: Shelf) -> None:
    """Raises Unreadable as `load` would, and is quick whatever the release's size."""
    _check_catalog(folders.inspect(release.folder), shelf.products)


def require_readable(release: Release, products: pl.DataFrame) -> None:
    """Refuses to let a person make this release live if `check` would fail. `products` has `id` and `sku`."""
    try:
        _check_catalog(folders.inspect(release.folder), products)
    except folders.Unreadable as why:
        raise Refused(f"{release} cannot go live. {why}") from why


def _check_catalog(skus: pl.Series, products: pl.DataFrame) -> None:
    """Each row of the release must be the same row of the catalog, under its present SKU or a former one."""
    if len(skus) <= len(products):
        renamed = products.head(len(skus)).select("id", "sku", had=skus).filter(pl.col("sku") != pl.col("had"))
        former = FormerSku.objects.values_list("product", "sku")
        if renamed.is_empty() or set(renamed.select("id", "had").rows()) <= set(former):
            return
    raise folders.Unreadable("It was made for another catalog.")


def load_live(shelf: Shelf, loaded: Loaded | None) -> Loaded | None:
    """The live release or, if that cannot be read, the one that was live before it.

    A process that has something to answer from, or finds the bucket down, waits for no download.
    """
    may_wait = loaded is None
    for release in Release.objects.filter(published__isnull=False).order_by("-published"):
        if loaded and loaded.id == release.pk:
            return loaded
        try:
            if may_wait or folders.is_here(release.folder):
                return load(release, shelf)
        except (folders.Unreadable, StorageFailed) as error:
            if folders.is_damage(error):
                logger.error("%s is passed over. %s", release, error)
                continue
            logger.error("%s is passed over for now. %s", release, error)
            may_wait = False
        if release.state == Release.State.LIVE:
            fetching.begin(release)
            if loaded:
                return loaded
    return None


def serving(shelf: Shelf) -> Release | None:
    """The live release, unless it cannot be read."""
    if release := Release.objects.filter(state=Release.State.LIVE).first():
        try:
            check(release, shelf)
        except folders.Unreadable:
            return None
    return release


def publish(release: Release, author: User | None) -> Edit:
    """Move the pointer, to a new release or back to an old one."""
    with editing(author, f"Made {str(release).lower()} live", Topic.RELEASE) as editor:
        for old in Release.objects.filter(state=Release.State.LIVE).exclude(pk=release.pk):
            old.state = Release.State.RETIRED
            editor.save(old, fields=["state"])
        for overtaken in Release.objects.filter(state=Release.State.WAITING, pk__lt=release.pk):
            overtaken.state, overtaken.note = Release.State.HELD, f"{release} took its place."
            editor.save(overtaken, fields=["state", "note"])
        release.state, release.published, release.note = Release.State.LIVE, timezone.now(), ""
        editor.save(release, fields=["state", "published", "note"])
    return editor.edit
