from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import OperationalError
from django.db.backends.postgresql import base

from apps.project.postgres.cluster import cluster_in


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        try:
            cluster_in(settings.HOME).attach()
        except (ImproperlyConfigured, OSError) as error:
            # As for any database that is down, so that the storefront answers from memory.
            raise OperationalError(str(error)) from error
        return super().get_new_connection(conn_params)
