"""Charts as SVG in percent coordinates, so that they stretch and their text does not."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from django import template

from apps.core.charts import Bar, Line, Point

register = template.Library()
SERIES_COLORS = 5


@dataclass(frozen=True)
class Scale:
    low: float
    high: float

    def __call__(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2) if self.high > self.low else 50

    def down(self, value: float) -> float:
        return round(100 - self(value), 2)


@register.inclusion_tag("components/bar_chart.html")
def bar_chart(title: str, bars: Sequence[Bar], spec: str = ".1%", up_to: float = 0) -> dict[str, Any]:
    reach = [0, up_to, *(value for bar in bars for value in _values(bar))]
    scale = Scale(min(reach), max(reach) if any(reach) else 1)
    drawn = [
        {
            "label": bar.label,
            "strong": bar.strong,
            "value": format(bar.value, spec),
            "interval": _interval(bar, spec),
            "ends": [scale(end) for end in _values(bar)[1:]],
            "x": scale(min(bar.value, 0)),
            "width": round(abs(scale(bar.value) - scale(0)), 2),
        }
        for bar in bars
    ]
    return {"title": title, "bars": drawn, "zero": scale(0), "intervals": any(bar["interval"] for bar in drawn)}


@register.inclusion_tag("components/line_chart.html")
def line_chart(
    title: str, lines: Sequence[Line], x_label: str, spec: str = ".1%", from_zero: bool = True
) -> dict[str, Any]:
    xs = sorted({point.x for line in lines for point in line.points}, key=_position)
    values = [value for line in lines for point in line.points for value in _values(point)]
    ticks = _round_ticks([0, *values] if from_zero or len(set(values)) < 2 else values)
    across = Scale(_position(xs[0]), _position(xs[-1])) if xs else Scale(0, 1)
    up = Scale(ticks[0], ticks[-1])
    cells = [{point.x: _cell(point, spec) for point in line.points} for line in lines]
    return {
        "title": title,
        "x_label": x_label,
        "x_ticks": [(across(_position(x)), _name(x)) for x in xs[:: math.ceil(len(xs) / 5) or 1]],
        "y_ticks": [(up.down(tick), format(tick, spec)) for tick in ticks],
        "lines": [_drawn(line, across, up) | {"series": n % SERIES_COLORS} for n, line in enumerate(lines)],
        "rows": [(_name(x), [by_x.get(x, "") for by_x in cells]) for x in xs],
    }


def _drawn(line: Line, across: Scale, up: Scale) -> dict[str, Any]:
    edge = [(point.x, point.low) for point in line.points] + [(point.x, point.high) for point in line.points][::-1]
    return {
        "label": line.label,
        "points": [(across(_position(point.x)), up.down(point.value)) for point in line.points],
        "band": " ".join(f"{across(_position(x))},{up.down(y)}" for x, y in edge if y is not None),
    }


def _round_ticks(values: list[float]) -> list[float]:
    low, high = min(values), max(values) if any(values) else 1
    unit = 10 ** math.floor(math.log10((high - low) / 4))
    step = next(unit * times for times in (1, 2, 5, 10) if (high - low) / (unit * times) <= 5)
    return [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _values(mark: Bar | Point) -> list[float]:
    return [value for value in (mark.value, mark.low, mark.high) if value is not None]


def _interval(mark: Bar | Point, spec: str) -> str:
    return " to ".join(format(end, spec) for end in _values(mark)[1:])


def _cell(point: Point, spec: str) -> str:
    return format(point.value, spec) + (f" ({interval})" if (interval := _interval(point, spec)) else "")


def _position(x: float | date) -> float:
    return x.toordinal() if isinstance(x, date) else x


def _name(x: float | date) -> str:
    return f"{x.day} {x:%b}" if isinstance(x, date) else f"{x:,g}"
