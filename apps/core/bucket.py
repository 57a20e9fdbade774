"""S3-compatible storage, which fails soon and in one way."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage
from urllib3.exceptions import HTTPError

from apps.core.errors import StorageFailed

IN_MEMORY_BYTES = 1 << 22


class Bucket(S3Storage):
    def __init__(self, *, patient: bool = False, **options: Any) -> None:
        """Only a `patient` one rides out a short fault, as the others have a person waiting."""
        retries = {"mode": "standard", "total_max_attempts": 4 if patient else 2}
        config = Config(connect_timeout=2, read_timeout=30 if patient else 5, retries=retries)
        super().__init__(client_config=config, **options)

    def download(self, name: str, file: IO[bytes]) -> None:
        """In one request and with no copy on the way, where the stock file takes three and one."""
        with self._failing_plainly():
            client = self.bucket.meta.client
            try:
                found = client.get_object(Bucket=self.bucket_name, Key=self._normalize_name(name))
            except client.exceptions.NoSuchKey:
                raise FileNotFoundError(f"{name} is not in the bucket") from None
            shutil.copyfileobj(found["Body"], file, 1 << 20)

    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        self.download(name, file)
        file.seek(0)
        return File(file, name)

    def _save(self, name: str, content: "File[bytes]") -> str:
        with self._failing_plainly():
            return super()._save(name, content)

    def delete(self, name: str) -> None:
        with self._failing_plainly():
            super().delete(name)

    def exists(self, name: str) -> bool:
        with self._failing_plainly():
            return super().exists(name)

    def listdir(self, name: str) -> tuple[list[str], list[str]]:
        with self._failing_plainly():
            return super().listdir(name)

    @contextmanager
    def _failing_plainly(self) -> Iterator[None]:
        try:
            yield
        except (BotoCoreError, ClientError, Boto3Error, HTTPError) as error:
            raise StorageFailed(f"The bucket {self.bucket_name} failed: {error}") from error
