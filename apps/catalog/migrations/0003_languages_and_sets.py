import django.contrib.postgres.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0002_former_skus"),
    ]

    operations = [
        # Postgres cannot alter a generated column, nor a column that one is computed from.
        migrations.RemoveField(model_name="product", name="for_sale"),
        migrations.AlterField(
            model_name="product",
            name="price",
            field=models.DecimalField(decimal_places=3, max_digits=15, null=True),
        ),
        migrations.AddField(
            model_name="product",
            name="language",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddField(
            model_name="product",
            name="translation_group",
            field=models.TextField(db_default="", default=""),
        ),
        migrations.AddField(
            model_name="product",
            name="parts",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(), db_default=[], default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="product",
            name="in_catalog",
            field=models.BooleanField(db_default=True, default=True),
        ),
        migrations.AddField(
            model_name="product",
            name="needs_price",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="product",
            name="for_sale",
            field=models.GeneratedField(
                db_persist=True,
                expression=models.Q(delisted=False, published=True, in_catalog=True, gift_card=False, stock_share__gt=0)
                & (models.Q(price__isnull=True, needs_price=False) | models.Q(price__isnull=False, price__gt=0)),
                output_field=models.BooleanField(),
            ),
        ),
    ]
