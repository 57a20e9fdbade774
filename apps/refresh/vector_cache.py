"""What one encoder has made of each distinct text or picture, in files that are only ever added."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
from django.conf import settings

from apps.core import mirror
from apps.core.array_files import file_name, write_array
from ml.arrays import Codes, Floats


def content_keys(contents: Sequence[str]) -> Codes:
    return np.array([int.from_bytes(blake2b(one.encode(), digest_size=8).digest()) for one in contents], np.uint64)


class VectorCache:
    def __init__(self, encoder: str) -> None:
        self.folder = settings.HOME / "encodings" / f"{content_keys([encoder])[0]:x}"

    def missing(self, contents: Sequence[str]) -> list[str]:
        distinct = [one for one in dict.fromkeys(contents) if one]
        stored = np.concatenate([np.empty(0, np.uint64), *(shard["key"] for shard in self._shards())])
        return [distinct[at] for at in np.flatnonzero(~np.isin(content_keys(distinct), stored))]

    def add(self, contents: Sequence[str], vectors: Floats) -> int:
        """Store the vectors, except any with a NaN, and return how many were stored."""
        shard = np.empty(len(contents), [("key", np.uint64), ("vector", np.float16, vectors.shape[1:])])
        shard["key"], shard["vector"] = content_keys(contents), vectors
        if len(shard := shard[~np.isnan(vectors).any(axis=1)]):
            self.folder.mkdir(parents=True, exist_ok=True)
            mirror.send(self.folder, [file_name(write_array(self.folder, shard))])
        return len(shard)

    def vectors(self, contents: Sequence[str]) -> Floats | None:
        """A row for each, zero where none is stored; None when the cache is empty."""
        keys, found = content_keys(contents), None
        for shard in self._shards():
            if found is None:
                found = np.zeros((len(keys), shard["vector"].shape[1]), np.float32)
            order = np.argsort(shard["key"])
            at = order[np.minimum(np.searchsorted(shard["key"][order], keys), len(order) - 1)]
            here = shard["key"][at] == keys
            found[here] = shard["vector"][at[here]]
        return found

    def _shards(self) -> list[np.ndarray]:
        mirror.bring(self.folder, [name for name in mirror.stored(self.folder) if name.endswith(".npy")])
        shards = []
        for path in sorted(self.folder.glob("*.npy")):
            try:
                shards.append(np.load(path, mmap_mode="r", allow_pickle=False))
            except (ValueError, EOFError):  # It is damaged, and what it held is encoded again.
                path.unlink()
        return shards
