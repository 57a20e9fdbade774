"""What a merchandiser decides about releases."""

from apps.catalog.shelf import Shelf
from apps.core.edits import editing
from apps.core.errors import Refused
from apps.core.models import Edit, Shop, Topic, User
from apps.releases import live
from apps.releases.models import Release


def make_live(release: Release, shelf: Shelf, author: User) -> Edit:
    """Publish a release that waits or was held back, or roll back to an old one."""
    if release.state == Release.State.LIVE:
        raise Refused(f"{release} is live already.")
    live.require_readable(release, shelf.products)
    return live.publish(release, author)


def set_waiting(wait: bool, author: User) -> Edit:
    summary = "Made new releases wait for a merchandiser" if wait else "Let new releases go live by themselves"
    with editing(author, summary, Topic.RELEASE) as editor:
        shop = Shop.get()
        shop.releases_wait = wait
        editor.save(shop, fields=["releases_wait"])
    return editor.edit
