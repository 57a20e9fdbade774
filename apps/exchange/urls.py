from django.urls import path

from apps.exchange.views import exports, imports

urlpatterns = [
    path("import/", imports.overview, name="import"),
    path("import/uploads/", imports.receive, name="receive-upload"),
    path("import/uploads/<int:pk>/", imports.upload, name="upload"),
    path("import/uploads/<int:pk>/decide/", imports.decide, name="decide-upload"),
    path("import/uploads/<int:pk>/columns/<int:place>/", imports.match_columns, name="match-columns"),
    path("import/uploads/<int:pk>/changes/", imports.all_changes, name="upload-changes"),
    path("import/uploads/<int:pk>/refused/<int:place>/", imports.refused_rows, name="refused-rows"),
    path("import/uploads/<int:pk>/absent/", imports.absent_products, name="absent-products"),
    path("import/feeds/<int:pk>/", imports.change_feed, name="change-feed"),
    path("import/matches/<int:pk>/forget/", imports.forget_match, name="forget-match"),
    path("import/pictures/", imports.fetch_pictures, name="fetch-pictures"),
    path("export/", exports.overview, name="export"),
    path("export/<int:pk>/", exports.made, name="export-job"),
    path("export/<int:pk>/download/", exports.download, name="export-download"),
]
