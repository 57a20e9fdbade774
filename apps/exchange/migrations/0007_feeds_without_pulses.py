from django.db import migrations


class Migration(migrations.Migration):
    """A feed's own row says when it was last imported, so its pulse showed it a second time on the status page."""

    dependencies = [("exchange", "0006_match_order_columns"), ("jobs", "0002_job_cut_off")]

    operations = [migrations.RunSQL("DELETE FROM jobs_pulse WHERE name ~ '^Feed [0-9]+ from '", migrations.RunSQL.noop)]
