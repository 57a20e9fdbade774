"""Events to send, and what serving and training then know of them."""

from datetime import timedelta

from django.utils import timezone

from apps.activity.history import histories
from apps.catalog.models import Product
from apps.refresh.snapshot import read_snapshot

NATIVE = "time,shopper,type,sku,order,visitor"
SHOPIFY = "Name,Email,Created at,Lineitem name,Lineitem sku,Note Attributes,Cancelled at"
GA4 = "event_timestamp,event_name,user_pseudo_id,item_id,transaction_id"


def ago(**span):
    return (timezone.now() - timedelta(**span)).isoformat()


def view(sku, visitor="v", **more):
    return {"type": "view", "sku": sku, "visitor": visitor, **more}


def purchase(sku, shopper="ann", **more):
    return {"type": "purchase", "sku": sku, "shopper": shopper, **more}


def history(shopper):
    """The SKUs that serving finds as viewed and as bought."""
    sku = dict(Product.objects.values_list("id", "sku"))
    return tuple([sku[pk] for pk in ids] for ids in histories([shopper])[shopper][:2])


def sequences():
    """What training sees, as one line of SKUs for each shopper. A purchase has a $ before it."""
    shelf, snapshot = read_snapshot()
    events, lines = snapshot.events, {}
    for shopper, row, bought in zip(events.shopper, events.product.tolist(), events.purchase.tolist(), strict=True):
        lines.setdefault(shopper, []).append("$" * bought + shelf.products["sku"][row])
    return sorted(" ".join(line) for line in lines.values())
