from django.db import migrations, models

# A/B tests share a topic with keys, people and settings, but merchandisers run them.
FILL_ROLES = """
    UPDATE core_edit SET role = CASE
        WHEN topics[1] IN ('catalog', 'rules') THEN 'librarian'
        WHEN topics[1] IN ('curation', 'release') THEN 'merchandiser'
        WHEN rows -> 0 ->> 0 = 'experiments.experiment' THEN 'merchandiser'
        ELSE 'admin'
    END
"""


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="edit",
            name="role",
            field=models.CharField(
                choices=[
                    ("admin", "Admin"),
                    ("merchandiser", "Merchandiser"),
                    ("librarian", "Librarian"),
                    ("validator", "Validator"),
                ],
                default="admin",
                max_length=12,
            ),
        ),
        migrations.RunSQL(FILL_ROLES, migrations.RunSQL.noop),
        # A restore runs all migrations in one transaction, and Postgres alters no table that has checks pending.
        migrations.RunSQL("SET CONSTRAINTS ALL IMMEDIATE; SET CONSTRAINTS ALL DEFERRED", migrations.RunSQL.noop),
    ]
