"""Hides: products kept from one anchor's lists, or from all."""

from apps.catalog.models import Product
from apps.core.edits import editing
from apps.core.models import Edit, Topic, User
from apps.merchandising.models import Hide


def hide(author: User, anchor: Product | None, product: Product) -> Edit:
    """A hide that was there already holds from now on."""
    with editing(author, f"Hid {product} {_where(anchor)}", Topic.CURATION) as editor:
        columns = {"anchor": anchor, "product": product}
        row = Hide.objects.filter(**columns).exclude(origin=Hide.Origin.VALIDATORS).first() or Hide(**columns)
        row.overruled = False
        if row.is_over or row.is_ahead:
            row.starts = row.ends = None
        editor.save(row)
    return editor.edit


def unhide(author: User, anchor: Product | None, product: Product) -> Edit:
    """A hide by validators or an import is overruled and not deleted, or the next label or import would restore it."""
    with editing(author, f"Stopped hiding {product} {_where(anchor)}", Topic.CURATION) as editor:
        for row in Hide.objects.filter(anchor=anchor, product=product):
            if row.origin != Hide.Origin.MERCHANDISER:
                row.overruled = True
                editor.save(row, fields=["overruled"])
            else:
                editor.delete(row)
    return editor.edit


def _where(anchor: Product | None) -> str:
    return f"for {anchor}" if anchor else "everywhere"
