"""Snapshots, fitted sources and the like as JSON and plain arrays, so that they travel without pickles."""

import json
import sys
import weakref
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

import numpy as np

from ml.arrays import Arrays
from ml.recommender import LOADERS, Recommender, kind_of

LONG_LIST = 100


class Packer:
    """`keep` stores an array and returns its name. What several values share is stored once."""

    def __init__(self, keep: Callable[[np.ndarray], str]) -> None:
        self.keep = keep
        self._packed: dict[int, Any] = {}

    def pack(self, value: Any) -> Any:
        if isinstance(value, Enum):
            return ["record", _name(type(value)), {"value": value.value}]
        if isinstance(value, np.generic):
            return value.item()
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return self._record(value, value._fields)
        if isinstance(value, list) and len(value) > LONG_LIST and all(isinstance(one, str) for one in value):
            return ["texts", self.keep(np.frombuffer(json.dumps(value).encode(), np.uint8))]
        if isinstance(value, list | tuple):
            return ["list" if isinstance(value, list) else "tuple", [self.pack(one) for one in value]]
        if isinstance(value, Mapping):
            return ["dict", [self.pack(pair) for pair in value.items()]]
        if id(value) not in self._packed:
            self._packed[id(value)] = self._large(value)
            weakref.finalize(value, self._packed.pop, id(value))
        return self._packed[id(value)]

    def _large(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return ["array", self.keep(value)]
        if isinstance(value, Recommender):
            return ["recommender", self.pack(value.save())]
        if any(kind.__name__ in LOADERS for kind in type(value).__mro__):
            return ["source", kind_of(value), self.pack(value.save())]
        return self._record(value, [field.name for field in fields(value) if field.init])

    def _record(self, value: Any, names: Any) -> Any:
        return ["record", _name(type(value)), {name: self.pack(getattr(value, name)) for name in names}]


def unpack(packed: Any, arrays: Arrays) -> Any:
    match packed:
        case ["array", name]:
            return arrays[name]
        case ["texts", name]:
            return json.loads(arrays[name].tobytes())
        case ["list", items]:
            return [unpack(one, arrays) for one in items]
        case ["tuple", items]:
            return tuple(unpack(one, arrays) for one in items)
        case ["dict", items]:
            return dict(unpack(pair, arrays) for pair in items)
        case ["recommender", saved]:
            return Recommender.load(*unpack(saved, arrays))
        case ["source", kind, saved]:
            return LOADERS[kind](unpack(saved, arrays))
        case ["record", name, items]:
            return _record_named(name)(**{key: unpack(one, arrays) for key, one in items.items()})
    return packed


def arrays_in(packed: Any) -> set[str]:
    """The names of the arrays that `unpack` will ask for."""
    match packed:
        case ["array" | "texts", name]:
            return {name}
        case ["list" | "tuple" | "dict", items]:
            return set().union(*map(arrays_in, items))
        case ["record", _, items]:
            return set().union(*map(arrays_in, items.values()))
        case [*_, saved]:
            return arrays_in(saved)
    return set()


def _name(kind: type) -> str:
    return f"{kind.__module__}:{kind.__name__}"


def _record_named(name: str) -> Any:
    """Only this package's own holders of data, so that nothing that was stored can choose code to run."""
    module, _, attribute = name.partition(":")
    kind = getattr(sys.modules.get(module), attribute, None)
    if not (isinstance(kind, type) and kind.__module__.startswith("ml.")) or not (
        is_dataclass(kind) or issubclass(kind, tuple | Enum)
    ):
        raise ValueError(f"{name} is not something that is packed.")
    return kind
