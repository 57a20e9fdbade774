"""Events as they were stored when visitors and shoppers had the same pseudonyms, added to the stored shop's backup."""

import json
import zipfile
from hashlib import blake2b

from tests.stored_shop.work import BACKUP

# The shopper, the visitor, whether it is a purchase, and whether analytics reported it. The product is the place + 1.
EVENTS = [
    ("v", "v", False, False),
    ("bob", "v", True, False),
    ("mallory", "bob", False, False),
    ("bob", "bob", False, False),  # A page gave Bob's id as its visitor.
    ("same", "same", False, False),
    ("same", "same", True, False),
    ("1.2", "", False, True),
    ("stranger", "stranger", False, False),
]
AFTERWARDS = """
import json
from apps.activity.erasing import erase_shopper, erase_visitor
from apps.activity.history import histories
from apps.activity.models import Event
from apps.activity.recording import NewEvent, record
from apps.core.models import Shop
before = Event.objects.count()
record([NewEvent(9, False, visitor="same")], shopper_key=Shop.get().shopper_key, address_group=1)
found = histories(["bob", "same"])
erased = [*map(erase_shopper, ["mallory", "bob", "same", "1.2"]), erase_visitor("stranger")]
print(json.dumps([found, erased, before - Event.objects.count()]))
"""


def with_old_events(path):
    with zipfile.ZipFile(BACKUP) as old, zipfile.ZipFile(path, "w") as new:
        tables = json.loads(old.read("manifest.json"))["tables"]
        key = old.read("tables/core_shop").decode().split("\t")[tables["core_shop"].index("shopper_key")]

        def hashed(name):
            digest = blake2b(name.encode(), key=bytes.fromhex(key), digest_size=8).digest()
            return int.from_bytes(digest, signed=True) if name else r"\N"

        lines = ""
        for place, (shopper, visitor, purchase, second_hand) in enumerate(EVENTS):
            row = {"shopper": hashed(shopper), "visitor": hashed(visitor), "time": f"2026-06-01 10:0{place}Z"}
            row |= {"product_id": place + 1, "purchase": purchase, "second_hand": second_hand, "order": r"\N"}
            lines += "\t".join(str(row[column]) for column in tables["activity_event"]) + "\n"
        for name in old.namelist():
            new.writestr(name, old.read(name) + lines.encode() * (name == "tables/activity_event"))
    return path


def test_old_events_keep_their_shoppers_join_their_browsers_and_can_all_be_erased(installation, tmp_path):
    installation.run("restore", with_old_events(tmp_path / "shop.zip"))

    found, erased, gone = json.loads(installation.python(AFTERWARDS))

    assert found == {"bob": [[1], [2], []], "same": [[5], [6], []]}
    # Mallory was seen with a browser that called itself bob. Its view goes, and Bob's own events stay.
    assert (erased, gone) == ([2, 2, 3, 1, 1], len(EVENTS))
