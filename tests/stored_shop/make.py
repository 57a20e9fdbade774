"""Makes the stored shop: `python -m tests.stored_shop.make`.

It stands for the shops that exist. Never make it again to get a migration past its test.
"""

import tempfile
from pathlib import Path

from tests.installations import Installation

if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        apart = {"DATABASE_URL": "", "CELERY_BROKER_URL": "", "GOESWITH_DEMO": "0"}
        print(Installation(Path(folder), **apart).python("from tests.stored_shop.work import store; store()"))
