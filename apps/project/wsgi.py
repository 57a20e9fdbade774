import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import reverse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "apps.project.settings")

application = get_wsgi_application()


def warm_up() -> None:
    """Import the views and read the shop before the first request, and from then on beside the requests."""
    from apps.api.gate import gate_for
    from apps.recommend.engine import follow

    reverse("healthz")
    follow(then=gate_for)
    gc.freeze()  # or each full collection walks all the modules, and holds up a request for 150 ms


warm_up()
