"""What the HTML reports share: the template engine, and plots as inline images."""

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

COLOURS = ("#2f6db5", "#e08a2e", "#3d9970", "#a3568f", "#777777")


def figure(value: float | None, digits: int = 2) -> str:
    """metrics.json holds two decimals. Rounding those again could be off by a last digit."""
    return "-" if value is None else f"{value:,.{digits}f}"


@cache
def _engine() -> Any:
    """It keeps the templates that it has compiled."""
    import jinja2

    engine = jinja2.Environment(
        loader=jinja2.PackageLoader("kbqa.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    engine.filters["figure"] = figure
    return engine


def render(template: str, **values: Any) -> str:
    page: str = _engine().get_template(template).render(**values)
    return page


class Plot:
    """One set of axes. After the `drawing` block, `svg` holds the picture."""

    svg = b""

    @contextmanager
    def drawing(self, width: float, height: float) -> Iterator[Any]:
        import matplotlib
        from matplotlib.figure import Figure

        style: Any = {"text.parse_math": False, "svg.hashsalt": "kbqa", "font.size": 9}
        with matplotlib.rc_context(style):
            picture = Figure(figsize=(width, height), layout="constrained")
            axes = picture.subplots()
            axes.spines[["top", "right"]].set_visible(False)
            yield axes
            picture.savefig(
                stream := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None}
            )
        self.svg = stream.getvalue()

    @property
    def data_url(self) -> str:
        return f"data:image/svg+xml;base64,{base64.b64encode(self.svg).decode()}"


def bars(labels: Sequence[str], series: Mapping[str, Sequence[float]], unit: str) -> Plot:
    """Horizontal bars: a group for each label, and a colour for each series."""
    plot, thickness = Plot(), 0.8 / len(series)
    with plot.drawing(5, 0.9 + 0.2 * len(labels) * (len(series) + 0.5)) as axes:
        for number, (name, values) in enumerate(series.items()):
            places = [row - 0.4 + (number + 0.5) * thickness for row in range(len(labels))]
            drawn = axes.barh(places, values, thickness, label=name, color=COLOURS[number])
            axes.bar_label(drawn, fmt="%.4g", padding=2, fontsize=8)
        axes.set_yticks(range(len(labels)), labels)
        axes.invert_yaxis()
        axes.set_xlabel(unit)
        axes.margins(x=0.12)
        if len(series) > 1:
            axes.legend(frameon=False, ncols=len(series), loc="lower left", bbox_to_anchor=(0, 1))
    return plot
