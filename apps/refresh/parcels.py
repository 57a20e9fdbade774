"""What goes into the parts of one attempt at a refresh and comes out of them, as arrays in the bucket."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings

from apps.core import mirror
from apps.core.array_files import file_name, map_arrays, write_array
from apps.jobs.models import Job
from apps.refresh.models import Part
from ml.packing import Packer, arrays_in, unpack


def parts_folder() -> Path:
    return settings.HOME / "parts"


def folder_of(job: int, attempt: int) -> Path:
    return parts_folder() / f"{job}-{attempt}"


def remove_leftovers() -> None:
    """Of refreshes that were cut off."""
    found = {*parts_folder().glob("*"), *mirror.stored_folders(parts_folder())}
    running = Job.objects.filter(state=Job.State.RUNNING).values_list("id", "attempt")
    for folder in found - {folder_of(*job) for job in running}:
        mirror.remove(folder)
    Part.objects.exclude(job__state=Job.State.RUNNING).delete()


class Parcels:
    def __init__(self, job: int, attempt: int) -> None:
        self.folder = folder_of(job, attempt)
        self._packer, self._in_bucket = Packer(self._keep), set[str]()

    def send(self, value: object) -> Any:
        """JSON, from which any machine can `receive` the value."""
        packed = self._packer.pack(value)
        new = arrays_in(packed) - self._in_bucket
        mirror.send(self.folder, map(file_name, new))
        self._in_bucket |= new
        return packed

    def receive(self, packed: Any) -> Any:
        """Its arrays may be written to, as those that were sent could."""
        arrays = map_arrays(self.folder, arrays_in(packed), "c")
        self._in_bucket |= arrays.keys()
        return unpack(packed, arrays)

    def drop_copies(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _keep(self, array: np.ndarray) -> str:
        self.folder.mkdir(parents=True, exist_ok=True)
        return write_array(self.folder, array)
