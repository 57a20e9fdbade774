"""From a snapshot to a recommender, with a record of what each source learned from."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from ml import recipes
from ml.blend.groupings import fit_traits
from ml.blend.lessons import gather, pool_of
from ml.blend.pool import VOICES
from ml.blend.training import fit_blend
from ml.consumables import find_consumables
from ml.crew import ALONE, Crew, part
from ml.recommender import LOADERS, Recommender, kind_of
from ml.snapshot import Snapshot, forget_derived
from ml.source import Recipe, Resumable, Source, Training, Unsupported
from ml.stages import Stage
from ml.strategies import SINGLE, UNTRAINED

NETWORKS = 4  # averaged into a small shop's ranker, unless the refresh is a quick one
RESUMED_SHARE = 0.25  # of a neural model's time goes to catching up with the data that was held out


@dataclass(frozen=True)
class Effort:
    cases: int  # of each task, for the ranker
    seconds: Mapping[str, float] = field(default_factory=dict)  # the neural models to train, and their budgets
    epochs: int = 0  # see `Training.exact_epochs`


@dataclass
class Fitted:
    """Sources, with the record of each fit and the reason for each that could not be made."""

    sources: dict[str, Source] = field(default_factory=dict)
    records: dict[str, dict[str, Any]] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)

    def fit(self, chosen: Sequence[Recipe], snapshot: Snapshot, stage: Stage, seconds: float = 1, **terms: Any) -> Self:
        for recipe, own in zip(chosen, stage.parts([1] * len(chosen)), strict=True):
            training, began = Training(seconds, progress=own.step(_step(recipe)), **terms), time.monotonic()
            try:
                self.sources[recipe.name] = recipe.fit(snapshot, training)
            except Unsupported as missing:
                self.left_out[recipe.name] = str(missing)
            else:
                self._note(recipe.name, training, began)
        return self

    def resume(self, name: str, snapshot: Snapshot, stage: Stage, seconds: float) -> None:
        if isinstance(source := self.sources[name], Resumable):
            training = Training(seconds, progress=stage.step(f"Updating {name}"))
            began, before = time.monotonic(), self.records[name]
            self.sources[name] = source.resume(snapshot, training)
            self._note(name, training, began - before["seconds"])
            self.records[name]["epochs"] = before["epochs"]

    def add(self, other: "Fitted") -> None:
        self.sources |= other.sources
        self.records |= other.records
        self.left_out |= other.left_out

    def served(self) -> dict[str, Source]:
        """Without the networks and optimisers that they would need to resume."""
        return {name: LOADERS[kind_of(source)](source.save()) for name, source in self.sources.items()}

    def _note(self, name: str, training: Training, began: float) -> None:
        epochs = [asdict(epoch) for epoch in training.epochs]
        seconds = round(time.monotonic() - began, 2)
        self.records[name] = {"learned_from": training.learned_from, "seconds": seconds, "epochs": epochs}


def _step(recipe: Recipe) -> str:
    return f"Training {recipe.name}" if recipe in recipes.NEURAL else "Counting what goes together"


@part
def fit_content(snapshot: Snapshot, stage: Stage) -> Fitted:
    return Fitted().fit(recipes.CONTENT, snapshot, stage)


@part
def fit_counted(snapshot: Snapshot, stage: Stage) -> Fitted:
    return Fitted().fit(recipes.COUNTED, snapshot, stage)


@part
def fit_neural(
    name: str, seconds: float, epochs: int, seen: Snapshot | None, snapshot: Snapshot, stage: Stage
) -> tuple[dict[str, Source], Fitted]:
    """The model as it was when it knew only `seen`, if that can train it, and as it is once it knows all."""
    fitted, recipe = Fitted(), [one for one in recipes.NEURAL if one.name == name]
    first, rest = stage.parts([1 - RESUMED_SHARE, RESUMED_SHARE] if seen else [0, 1])
    early = (
        fitted.fit(recipe, seen, first, seconds * (1 - RESUMED_SHARE), interim=True, exact_epochs=epochs).served()
        if seen
        else {}
    )
    if early:
        fitted.resume(name, snapshot, rest, seconds * RESUMED_SHARE)
    else:
        fitted.fit(recipe, snapshot, rest, seconds, exact_epochs=epochs)
    return early, replace(fitted, sources=fitted.served())


def train(snapshot: Snapshot, effort: Effort, stage: Stage, crew: Crew = ALONE) -> tuple[Recommender, dict[str, Any]]:
    neural = {recipe.name: effort.seconds[recipe.name] for recipe in recipes.NEURAL if recipe.name in effort.seconds}
    voiced = {name: seconds for name, seconds in neural.items() if name in VOICES and effort.cases}
    weight = 8 / (sum(neural.values()) or 1)
    slow = weight * sum(voiced.values())
    reading, counting, gathering, rest, blending = stage.parts([1, 1, 3 + slow, 8 * bool(neural) - slow, 2])

    def start(name: str, seen: Snapshot | None) -> Callable[[Stage], tuple[dict[str, Source], Fitted]]:
        return crew.start(f"Training {name}", fit_neural, name, neural[name], effort.epochs, seen, snapshot)

    unvoiced = {name: start(name, None) for name in neural if name not in voiced}
    counted = crew.start("Counting what goes together", fit_counted, snapshot)
    final, trained = crew.start("Comparing texts and pictures", fit_content, snapshot)(reading), dict[str, Fitted]()
    content = dict(final.sources)
    final.add(counted(counting))
    traits, consumable = fit_traits(snapshot), find_consumables(snapshot)
    forget_derived(snapshot)

    def fit_fold(seen: Snapshot, fold: int, stage: Stage) -> dict[str, Source]:
        """The neural models are too slow to be trained for every fold, and speak only in the first."""
        started = {name: start(name, seen) for name in voiced} if fold == 0 else {}
        quick, *own = stage.parts([1, *(weight * neural[name] for name in started)])
        wanted = final.sources.keys() if fold == 0 else final.sources.keys() & VOICES
        sources = content | Fitted().fit([one for one in recipes.COUNTED if one.name in wanted], seen, quick).sources
        for name, its_stage in zip(started, own, strict=True):
            early, trained[name] = started[name](its_stage)
            sources |= early
        return sources

    voices = list(final.sources)
    lessons = gather(snapshot, fit_fold, voices, effort.cases, gathering) if effort.cases else None
    late = {name: unvoiced.get(name) or start(name, None) for name in neural if name not in trained}
    for name, its_stage in zip(late, rest.parts([neural[name] for name in late]), strict=True):
        trained[name] = late[name](its_stage)[1]
    for name in neural:
        final.add(trained[name])
    sources = final.sources
    final.fit(recipes.from_style(sources.get("style"), final.left_out), snapshot, rest.parts([1, 0])[1])

    blend, outcome = fit_blend(snapshot, pool_of(traits, sources, voices), lessons, NETWORKS if neural else 1, blending)
    left_out = {name: why for name, why in final.left_out.items() if name not in sources}
    if "zsf-c" in left_out:
        left_out.setdefault("stamp", left_out["zsf-c"])
    left_out |= {name: UNTRAINED for name in SINGLE if name not in sources | left_out}
    ranker = {"leader": outcome.leader, "lists": outcome.lists, "epochs": [*map(asdict, outcome.training.epochs)]}
    report = {"sources": final.records, "left_out": left_out, "ranker": ranker, "measures": outcome.measures}
    return Recommender(sources, blend, left_out, consumable), report
