"""What can be set in the session models, with the paper's values by name."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Sampling:
    """Section 5.1."""

    next_click: bool = False  # the plain task: the very next view is the target, whatever it is
    ordered_only: bool = False  # step 3 as written: keep only targets bought within a day
    companions: int = 200  # step 4; 0 lets any pair through
    targets: int = 5  # at most, for one anchor
    anchors: int = 2_500_000  # at most, the newest


@dataclass(frozen=True)
class Settings:
    orders: bool = True  # 5.2.1: purchases summarised apart, and the sum of equation 2
    categories: bool = True  # 5.2.2: the fusion of equation 3
    pictures: bool = True  # 5.2.3: base vectors started from picture features
    sampling: Sampling = Sampling()
    width: int = 64
    negatives: int = 1024
    negative_power: float = 0.5  # negatives are drawn by their count as targets, to this power
    ordered_weight: float = 3.0
    batch: int = 512
    epochs: float = 20
    rate: float = 1e-3
    row_rate: float | None = 0.15  # Adagrad for the base vectors; None leaves them to Adam
    dropout: float = 0.25
    anneal: bool = True


def as_stamp(settings: Settings) -> Settings:
    return replace(settings, orders=False, categories=False, pictures=False)


ZSF_C = Settings()
STAMP = as_stamp(ZSF_C)
PAPER = Settings(  # table 1 and section 5.3
    sampling=Sampling(ordered_only=True),
    width=128,
    negatives=2048,
    negative_power=0.0,
    epochs=5,
    rate=5e-4,
    row_rate=None,
    dropout=0.0,
    anneal=False,
)
