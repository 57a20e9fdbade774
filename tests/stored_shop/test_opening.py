import json

from tests.stored_shop.work import BACKUP, FOUND


def test_the_stored_shop_passes_every_later_migration_with_all_of_its_peoples_work(installation):
    installation.run("restore", BACKUP)  # makes the tables as they were, fills them, and migrates

    found = json.loads(installation.python("from tests.stored_shop.work import reopen; reopen()"))

    assert found == [json.loads(line) for line in FOUND.read_text().splitlines()]
