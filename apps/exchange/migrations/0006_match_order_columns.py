"""Lets remembered matches of events read a status, a quantity and a price, which could not be matched before."""

import re

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

NAMES = {
    "status": ["status", "order_status", "financial_status", "payment_status"],
    "quantity": ["quantity", "qty"],
    "price": ["price", "unit_price"],
}


def add_columns(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for match in apps.get_model("exchange", "ColumnMatch").objects.filter(format="events"):
        keys = {re.sub(r"[\W_]+", "_", header.casefold()).strip("_") for header in match.headers}
        for column, names in NAMES.items():
            if key := next((name for name in names if name in keys - set(match.columns.values())), None):
                match.columns.setdefault(column, key)
        match.save(update_fields=["columns"])


class Migration(migrations.Migration):
    dependencies = [("exchange", "0005_exports")]

    operations = [migrations.RunPython(add_columns, migrations.RunPython.noop)]
