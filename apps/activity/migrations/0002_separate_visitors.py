"""Gives shoppers pseudonyms of their own, apart from visitors', and gives purchases a quantity and a price.

Visitors keep their pseudonyms, so clicks, A/B test arms and request ids that were given out stay valid.
"""

from hashlib import blake2b

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

ANONYMOUS = "(second_hand OR shopper IS NOT DISTINCT FROM visitor)"

# One rewrite of the table is several times faster than an UPDATE, and leaves no dead rows.
SEPARATE = f"""
    ALTER TABLE activity_event
        ALTER shopper TYPE bigint USING CASE WHEN {ANONYMOUS} THEN shopper ELSE shopper # (%(mask)s)::bigint END,
        ALTER visitor TYPE bigint USING CASE WHEN second_hand THEN shopper ELSE visitor END,
        ALTER ambiguous_id TYPE boolean USING nullif({ANONYMOUS}, false)
"""

# A purchase that had one id as both shopper and visitor stays in the history of the shopper with that id.
LINK = """
    INSERT INTO activity_checkout (visitor, time, shopper, "order")
    SELECT visitor, time, CASE WHEN ambiguous_id THEN shopper # (%(mask)s)::bigint ELSE shopper END, "order"
    FROM activity_event WHERE purchase AND visitor IS NOT NULL AND NOT second_hand ON CONFLICT DO NOTHING
"""

# A page can guess such an id, so from now on the visitor's events are its own again.
UNLINK = """
    INSERT INTO activity_checkout (visitor, time, shopper)
    SELECT visitor, until + later, owner FROM (
        SELECT visitor, greatest(now(), max(time)) AS until FROM activity_checkout
        WHERE shopper = visitor # (%(mask)s)::bigint GROUP BY visitor
    ) linked, LATERAL (
        VALUES (interval '0', visitor # (%(mask)s)::bigint), (interval '1 microsecond', visitor)
    ) checkouts (later, owner)
    ON CONFLICT DO NOTHING
"""


def separate(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    for key in apps.get_model("core", "Shop").objects.values_list("shopper_key", flat=True):
        mask = blake2b(key=bytes.fromhex(key), digest_size=8, person=b"shopper").digest()
        with schema_editor.connection.cursor() as cursor:
            for statement in (SEPARATE, LINK, UNLINK, "ANALYZE activity_event, activity_checkout"):
                cursor.execute(statement, {"mask": int.from_bytes(mask, signed=True)})


class Migration(migrations.Migration):
    dependencies = [
        ("activity", "0001_initial"),
        ("core", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Checkout",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "visitor", "time", "shopper", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("visitor", models.BigIntegerField()),
                ("time", models.DateTimeField()),
                ("shopper", models.BigIntegerField(db_index=True)),
                ("order", models.BigIntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Erasure",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "pseudonym", "kind", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("pseudonym", models.BigIntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[("shopper", "Shopper"), ("visitor", "Visitor"), ("line", "Line")], max_length=7
                    ),
                ),
                ("time", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="PageUsage",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "day", "address_group", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("day", models.DateField()),
                ("address_group", models.SmallIntegerField()),
                ("events", models.IntegerField(db_default=0)),
                ("impressions", models.IntegerField(db_default=0)),
                ("clicks", models.IntegerField(db_default=0)),
            ],
        ),
        migrations.AddField(
            model_name="event",
            name="address_group",
            field=models.SmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="event",
            name="ambiguous_id",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="event",
            name="price",
            field=models.DecimalField(decimal_places=4, max_digits=16, null=True),
        ),
        migrations.AddField(
            model_name="event",
            name="quantity",
            field=models.FloatField(null=True),
        ),
        migrations.RunPython(separate),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                condition=models.Q(("order__isnull", False), ("purchase", True)), fields=["order"], name="order_lines"
            ),
        ),
    ]
