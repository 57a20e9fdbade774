"""Credits orders to the clicks before them. It is done afresh each time: orders come late, and get cancelled."""

from datetime import timedelta

from django.db import connection, transaction
from django.utils import timezone

from apps.activity.page_views import GROUPS_FOR_A_MEDIAN
from apps.core.locks import Lock, hold_until_commit
from apps.experiments import tickets
from apps.experiments.models import Click, Experiment, Impression, Participant
from apps.experiments.statistics import Arm

WINDOW = timedelta(days=7)  # from a click to an order of its product
MOST_WEEKS = 8
LATE_ORDERS = timedelta(days=30)  # a test's figures follow the imports for this long after its end
RECOUNT = timedelta(weeks=MOST_WEEKS) + LATE_ORDERS
ROBOT_LISTS = 1000  # a visitor who saw more in one test is left out of it
# An address group that passes any of these in one test is left out of it, with all its visitors.
GROUP_LIMITS = {"visitors": 3, "impressions": 300, "clicks": 30}

# Each ordered product goes to the visitor's last click on it. Shops give an order's time in whole seconds.
# An order without a number is known by its visitor and its time.
_SALES = """
    CREATE TEMPORARY TABLE sale AS
    SELECT DISTINCT ON (basket, bought.product_id)
        bought.visitor, bought.time, click.day, click.placement, click.strategy, click.experiment_id,
        coalesce(bought."order", bought.visitor # extract(epoch FROM bought.time)::bigint) AS basket,
        click.time AS clicked
    FROM activity_event bought JOIN experiments_click click USING (visitor, product_id)
    WHERE bought.purchase AND bought.visitor IS NOT NULL AND bought.time >= %(since)s
        AND bought.time BETWEEN date_trunc('second', click.time) AND click.time + make_interval(days => %(days)s)
    ORDER BY basket, bought.product_id, click.time DESC
"""

# An order goes to the last of its clicks, so that orders add up across placements.
_TOTALS = """
    WITH ranked AS (
        SELECT *, row_number() OVER (PARTITION BY basket ORDER BY clicked DESC) AS place FROM sale
    ), counted AS (
        SELECT day, placement, strategy, count(*) FILTER (WHERE place = 1) AS orders, count(place) AS products
        FROM experiments_total LEFT JOIN ranked USING (day, placement, strategy)
        WHERE day >= %(first_day)s GROUP BY day, placement, strategy
    ), changed AS (
        SELECT counted.* FROM experiments_total held JOIN counted USING (day, placement, strategy)
        WHERE (held.orders, held.products) <> (counted.orders, counted.products)
        ORDER BY day, placement COLLATE "C", strategy COLLATE "C" FOR UPDATE OF held
    )
    UPDATE experiments_total held SET orders = changed.orders, products = changed.products FROM changed
    WHERE (held.day, held.placement, held.strategy) = (changed.day, changed.placement, changed.strategy)
"""

# In a shop so busy that its address groups hold several visitors each, the limits rise with the median group.
_ARMS = """
    WITH address_group AS (
        SELECT address_group, count(*) AS visitors, sum(impressions) AS impressions, sum(clicks) AS clicks
        FROM experiments_participant WHERE experiment_id = %(test)s AND address_group IS NOT NULL GROUP BY 1
    ), usual AS (
        SELECT CASE WHEN count(*) < %(groups)s THEN 1 ELSE percentile_disc(0.5) WITHIN GROUP (ORDER BY visitors) END
        AS size FROM address_group
    ), crowded AS (
        SELECT address_group, true AS left_out FROM address_group, usual
        WHERE visitors > size * %(visitors)s OR impressions > size * %(impressions)s OR clicks > size * %(clicks)s
    ), ordered AS (
        SELECT visitor, count(*) AS products FROM sale
        WHERE experiment_id = %(test)s AND time < %(closes)s GROUP BY visitor
    )
    SELECT arm, count(*), sum(impressions), sum(impressions::float8 ^ 2),
        sum(clicks), sum(clicks::float8 ^ 2), sum(clicks::float8 * impressions), count(*) FILTER (WHERE clicks > 0),
        coalesce(sum(products::float8), 0), coalesce(sum(products::float8 ^ 2), 0), count(products), sum(replaced)
    FROM experiments_participant LEFT JOIN ordered USING (visitor) LEFT JOIN crowded USING (address_group)
    WHERE experiment_id = %(test)s AND left_out IS NULL AND impressions BETWEEN 1 AND %(robot)s GROUP BY arm
"""


@transaction.atomic
def tally() -> None:
    """Bring the orders of recent days, and the sums of recent tests, up to date."""
    hold_until_commit(Lock.TALLY)
    now = timezone.now()
    with connection.cursor() as cursor:
        cursor.execute(_SALES, {"since": now - RECOUNT - timedelta(days=1), "days": WINDOW.days})
        for test in Experiment.objects.filter(ends__gt=now - LATE_ORDERS):
            limits = GROUP_LIMITS | {"groups": GROUPS_FOR_A_MEDIAN, "robot": ROBOT_LISTS}
            cursor.execute(_ARMS, {"test": test.pk, "closes": test.closes, **limits})
            arms = {arm: sums for arm, *sums in cursor}
            sums = [Arm(*arms.get(arm, ()))._asdict() for arm in (0, 1)] if arms else []
            Experiment.objects.filter(pk=test.pk).update(sums=sums)
        cursor.execute(_TOTALS, {"first_day": timezone.localdate(now - RECOUNT)})
        cursor.execute("DROP TABLE sale")


def prune() -> None:
    """Delete the rows that no count needs any more. Totals and the tests' sums stay."""
    now, slack = timezone.now(), timedelta(days=2)
    Impression.objects.filter(issued__lt=now - tickets.GOOD_FOR - slack).delete()
    Click.objects.filter(issued__lt=now - RECOUNT - tickets.GOOD_FOR - WINDOW - slack).delete()
    Participant.objects.exclude(experiment__in=Experiment.objects.filter(ends__gt=now - LATE_ORDERS - slack)).delete()
