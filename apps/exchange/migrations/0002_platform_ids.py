from django.db import migrations

# Of the platforms' product exports, only WooCommerce's has an id beside the SKU.
FILL = """
    UPDATE catalog_product SET platform_id = 'woocommerce ' || (echo ->> 'id') FROM exchange_listing
    WHERE exchange_listing.platform_id = 'woocommerce' AND product_id = catalog_product.id AND echo ->> 'id' <> ''
"""


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0002_former_skus"),
        ("exchange", "0001_initial"),
    ]

    operations = [
        migrations.RunSQL(FILL, migrations.RunSQL.noop),
        # A restore runs all migrations in one transaction, and Postgres alters no table that has checks pending.
        migrations.RunSQL("SET CONSTRAINTS ALL IMMEDIATE; SET CONSTRAINTS ALL DEFERRED", migrations.RunSQL.noop),
    ]
