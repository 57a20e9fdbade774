"""Where the shop's files are kept: in the data folder, or in a bucket."""

import re
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured

ON_DISK = "apps.core.whole_files.WholeFiles"


def storages(url: str, home: Path) -> dict[str, dict[str, Any]]:
    """A bucket is laid out as the data folder is."""
    if not url:
        return {
            "default": {"BACKEND": ON_DISK},
            "exchange": {"BACKEND": ON_DISK, "OPTIONS": {"location": home / "exchange"}},
        }
    if not (found := re.fullmatch(r"s3://([\w.-]+)((?:/[\w-][\w.-]*)*)", url)):
        raise ImproperlyConfigured("GOESWITH_STORAGE must look like s3://BUCKET or s3://BUCKET/PREFIX.")

    def inside(folder: str, **options: bool) -> dict[str, Any]:
        place = {"bucket_name": found[1], "location": f"{found[2]}/{folder}".strip("/")}
        return {"BACKEND": "apps.core.bucket.Bucket", "OPTIONS": place | options}

    return {"default": inside("pictures"), "exchange": inside("exchange"), "shared": inside("", patient=True)}
