from django.urls import include, path

from apps.activity.views import erase_shopper
from apps.project import history, status_views, views
from apps.project.pictures import picture

urlpatterns = [
    path("", include("apps.api.urls")),  # first, as the storefront's calls are the many
    path("pictures/<path:name>", picture, name="picture"),
    path("metrics", status_views.Metrics.as_view(), name="metrics"),
    path("status/", status_views.status, name="status"),
    path("settings/erase-shopper/", erase_shopper, name="erase-shopper"),
    path("", include("apps.core.urls")),
    path("", include("apps.jobs.urls")),
    path("", views.home, name="home"),
    path("history/", history.history, name="history"),
    path("history/<int:edit_id>/", history.step, name="history-step"),
    path("", include("apps.catalog.urls")),
    path("", include("apps.exchange.urls")),
    path("", include("apps.library.urls")),
    path("", include("apps.validation.urls")),
    path("", include("apps.experiments.urls")),
    path("storefront/", include("apps.demo.urls")),
    path("", include("apps.merchandising.urls")),
    path("", include("apps.review.urls")),
    path("", include("apps.releases.urls")),
    path("", include("apps.refresh.urls")),
]
