import pytest

from apps.refresh.snapshot import read_snapshot
from apps.rules.starter import learn_rules
from ml.rules import Block
from tests.rules.stocking import block, bring, products


@pytest.mark.parametrize(("shoppers", "expected"), [(1, Block.NEVER_PAIR), (40, Block.NONE)])
def test_one_customer_cannot_lift_a_starter_rule(db, shoppers, expected):
    lines = [
        {"time": f"2026-01-01T10:{n:02}:00Z", "shopper": f"s{n % shoppers}", "type": "purchase", "order": f"o{n}"}
        | {"sku": sku}
        for n in range(40)
        for sku in ("Boots 0", "Sandals 0")
    ]
    bring(products=products("Boots", "Sandals", "Jeans", "Shirts", "Hats"), events=lines)
    shelf, snapshot = read_snapshot()
    learn_rules(snapshot, shelf)
    assert block("Boots 0", "Sandals 0") == expected
