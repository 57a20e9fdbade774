"""Learns the ranker, and decides on held-out cases what orders the lists."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ml.arrays import Floats, Rows, best
from ml.blend import measuring
from ml.blend.examples import Lists
from ml.blend.lessons import Lessons
from ml.blend.model import Blend
from ml.blend.network import Network
from ml.nearest import LARGE_CATALOG
from ml.rules import RuleSet
from ml.session.model import SessionModel
from ml.sieve import Sieve
from ml.source import Query, Source, Training
from ml.stages import Stage
from ml.strategies import BLEND, FIXED
from ml.twins.model import TwinModel

SECONDS = 300  # never reached on an idle machine, so that a refresh repeats exactly
FEW_LISTS = 6000  # below this one network is much a matter of chance, and several are averaged
DEPTH = 40


@dataclass
class Outcome:
    leader: str = FIXED  # what orders the lists: BLEND when it is the learned ranker
    lists: int = 0
    training: Training = field(default_factory=Training)
    measures: dict[str, measuring.TaskMeasures] = field(default_factory=dict)


@dataclass(frozen=True)
class Trial:
    """The blend over sources that have not seen the measured cases."""

    blend: Blend
    rules: RuleSet
    lessons: Lessons

    def learned(self, lists: Lists, networks: int, outcome: Outcome, stage: Stage) -> Network:
        """Sources that spoke in one fold only have few lists behind them, and are heard only if they help."""
        from ml.blend.learning import learn

        pool, cases = self.blend.pool, self.lessons.measured
        doubtful = np.isin(pool.inputs, self.lessons.first_fold_only)
        ignoring = [doubtful, np.zeros_like(doubtful)] if doubtful.any() and cases else [doubtful]
        training = Training(SECONDS, progress=stage.step("Training the ranker"))
        many = len(lists.group) >= FEW_LISTS
        halved = many and len(ignoring) == 1  # A second core is then free.
        made = learn(lists, pool.fixed_weights(), ignoring, training, 1 if many else networks, halved)
        unheard, heard = made[0][0], made[-1][0]
        helps = heard is not unheard and measuring.better(self._results(heard), self._results(unheard), cases, errors=1)
        ranker, outcome.training = made[helps]
        return ranker

    def led_by_the_best(self, ranker: Network, outcome: Outcome, stage: Stage) -> Network:
        """Measures the ranker beside its sources. One that is clearly better takes the lead."""
        pool, cases = self.blend.pool, self.lessons.measured
        fixed = pool.fixed_weights()
        rankers = {BLEND: self._ordered_by(ranker), FIXED: self._ordered_by(Network.linear(fixed))}
        slow = (SessionModel, TwinModel) if len(self.rules.catalog) >= LARGE_CATALOG else ()  # They read every product.
        rankers |= {name: _alone(one) for name, one in self.lessons.sources.items() if not isinstance(one, slow)}
        found = measuring.results(rankers, self.rules, cases, stage.step("Measuring on held-out data"))
        contenders = [name for name in (BLEND, FIXED, *pool.sources) if name in found]  # a tiny split can lack one
        leader = max(contenders, key=lambda name: found[name].mean())
        if measuring.better(found[leader], found[BLEND], cases):
            leading = (np.array(pool.inputs) == leader) & (np.arange(len(fixed)) >= len(pool.features))
            ranker, outcome.leader = Network.linear(fixed + 60 * leading), leader
            found[BLEND] = self._results(ranker)
        outcome.measures = measuring.by_task(found, cases)
        return ranker

    def _results(self, ranker: Network) -> Floats:
        return measuring.results({BLEND: self._ordered_by(ranker)}, self.rules, self.lessons.measured)[BLEND]

    def _ordered_by(self, ranker: Network) -> measuring.Ranker:
        unseen = replace(self.blend, pool=self.lessons.pool, ranker=ranker)

        def rank(query: Query, sieve: Sieve) -> Rows:
            ranking = unseen.rank(query, sieve)
            return ranking.rows[best(ranking.scores, DEPTH)]

        return rank


def _alone(source: Source) -> Callable[[Query, Sieve], Rows]:
    return lambda query, sieve: source.propose(query, DEPTH, sieve)
