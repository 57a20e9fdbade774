from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("exchange", "0004_matching")]

    operations = [
        migrations.AddField("platform", "no_own_links", models.BooleanField(db_default=False, default=False)),
        migrations.AddField("listing", "confirmed", models.DateTimeField(null=True)),
        migrations.AddField("listing", "absent", models.BooleanField(db_default=False, default=False)),
        migrations.AddField("listing", "links_unknown", models.BooleanField(db_default=False, default=False)),
        migrations.AddField("listing", "exported", models.JSONField(db_default=[], default=list)),
        migrations.RunSQL(
            "UPDATE exchange_listing SET exported = jsonb_build_array(sent) WHERE sent <> '{}'",
            migrations.RunSQL.noop,
        ),
        # Both follow from the difference between `links` and `own`.
        migrations.RemoveField("listing", "added"),
        migrations.RemoveField("listing", "dropped"),
    ]
