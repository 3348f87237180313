"""What all plots share: the figure, its panels and its colours."""

import io
import math
import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from simstudy.core.errors import InputError
from simstudy.report.wording import describe, label, varying

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes repeat what they say.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"
INK, GREY, FAINT = "#222222", "#777777", "#E6E6E6"
COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK)
MARKERS = "osD^vP"
DASHES = ("-", (0, (4, 1.2)), (0, (1.5, 1)), (0, (5, 1, 1, 1)))
FONT_SIZE = 9
MAX_PANELS = 48
MAX_LINES = 120
_SELF_EVIDENT = ("source", "model", "cv", "sampler", "measure")
Z95 = 1.959963984540054


class Plot(Figure):
    """A figure that shows in Jupyter without pyplot, and by default saves as journals ask."""

    def savefig(self, fname: Any, **options: Any) -> None:
        with matplotlib.rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(fname, **{"dpi": 300, **options})

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", dpi=200)
        return buffer.getvalue(), {"width": round(100 * self.get_figwidth())}


def blank(width: float, height: float) -> Plot:
    return Plot(
        figsize=(width, height), layout=ConstrainedLayoutEngine(w_pad=0.07, h_pad=0.06), facecolor="white"
    )


def literal(value: object, width: int | None = None) -> str:
    """Text that matplotlib will not read as mathematics, wrapped at `width` if one is given."""
    text = " ".join(label(value).split())
    if width:
        unbroken = text.replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}")
        text = "\n".join(textwrap.wrap(unbroken, width, max_lines=4, placeholder=" …"))
        text = text.replace("\N{NO-BREAK SPACE}", " ")
    return text.replace("$", r"\$")


def panels(
    titles: Sequence[str],
    size: tuple[float, float],
    *,
    columns: int = 3,
    margin: tuple[float, float] = (0.9, 0.9),
    grid: str | None = "y",
    gutter: float = 0.02,
) -> tuple[Plot, list[Axes]]:
    """A figure with a titled panel of `size` inches for each title, in up to `columns` columns."""
    if len(titles) > MAX_PANELS:
        raise InputError(
            f"That plot would have {len(titles):,} panels, and {MAX_PANELS} is the most that can be read. "
            "Pass fewer rows, or use plot_nested_loop."
        )
    rows = math.ceil(len(titles) / columns)
    columns = math.ceil(len(titles) / rows) if len(titles) % columns else columns
    inches = (margin[0] + size[0] * columns, margin[1] + size[1] * rows)
    figure = blank(*inches)
    slots = figure.add_gridspec(rows, columns, wspace=gutter)
    made: list[Axes] = []
    for index, title in enumerate(titles):
        first = made[0] if made else None
        axes = figure.add_subplot(slots[index], sharex=first, sharey=first)
        tidy(axes, grid)
        axes.set_title(literal(title, int(size[0] * 14)), fontsize=FONT_SIZE, color=INK, loc="left")
        axes.tick_params(labelleft=index % columns == 0, labelbottom=index + columns >= len(titles))
        made.append(axes)
    return figure, made


def tidy(axes: Axes, grid: str | None) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set(color=GREY, linewidth=0.7)
    axes.tick_params(labelsize=FONT_SIZE - 0.5, color=GREY, labelcolor=INK, width=0.7, length=3)
    axes.set_axisbelow(True)
    if grid:
        (axes.xaxis if grid == "x" else axes.yaxis).grid(color=FAINT, linewidth=0.6)


def name_axes(figure: Figure, axes: Sequence[Axes], x: str = "", y: str = "") -> None:
    """Name the axes once for all panels."""
    style: dict[str, Any] = {"fontsize": FONT_SIZE + 0.5, "color": INK}
    if x:
        (axes[0].set_xlabel if len(axes) == 1 else figure.supxlabel)(literal(x), **style)
    if y:
        (axes[0].set_ylabel if len(axes) == 1 else figure.supylabel)(literal(y), **style)


def name_rows(axes: Axes, names: Sequence[object]) -> None:
    """List categories down the vertical axis, the first on top."""
    axes.set_yticks(range(len(names)), [literal(name, 32) for name in names])
    axes.set_ylim(len(names) - 0.45, -0.55)
    axes.tick_params(axis="y", length=0)


def legend(figure: Figure, entries: Sequence[tuple[Any, object]], columns: int = 4) -> None:
    """Put a legend of artists and their names above the panels."""
    handles: list[Artist] = [handle for handle, _ in entries]
    # A name that starts with an underscore would be taken for a hidden one.
    names = [literal(name, 40) for _, name in entries]
    names = [f" {name}" if name.startswith("_") else name for name in names]
    figure.legend(
        handles, names, loc="outside upper center", ncols=min(columns, len(names)), frameon=False,
        fontsize=FONT_SIZE, handletextpad=0.5, columnspacing=1.5,
    )  # fmt: skip


def facets(frame: pd.DataFrame, names: Sequence[str]) -> list[tuple[str, pd.DataFrame]]:
    """Split a table by those of the columns that vary. Each part comes with its description."""
    keys = varying(frame, names)
    if not keys:
        return [("", frame)]
    groups = frame.groupby(keys, sort=False, observed=True, dropna=False)
    return [(heading(dict(zip(keys, values, strict=True))), rows) for values, rows in groups]


def heading(values: dict[Any, Any]) -> str:
    """Such as "smote100, n = 100": the names that speak for themselves, then the others with their columns."""
    names = [label(value) for key, value in values.items() if key in _SELF_EVIDENT]
    rest = describe({key: value for key, value in values.items() if key not in _SELF_EVIDENT})
    return ", ".join(filter(None, [*names, rest]))


def columns_for(frame: pd.DataFrame, names: Sequence[str], most: int = 4) -> int:
    """How many panels to put in a row, so that each column of panels shows one level of the last factor."""
    keys = varying(frame, names)
    if len(keys) < 2:
        return 3
    last, others = frame[keys[-1]].nunique(dropna=False), len(frame[keys[:-1]].drop_duplicates())
    crossed = last * others == len(frame[keys].drop_duplicates())
    return last if crossed and last <= most and others <= 2 * last else 3


def levels(column: pd.Series) -> list[Any]:
    """A column's values: numbers in order of size, and others in order of appearance."""
    found = column.dropna().unique().tolist()
    if len(found) > MAX_LINES:
        raise InputError(f"Column {column.name!r} has {len(found):,} values; a plot can show {MAX_LINES}.")
    return sorted(found) if pd.api.types.is_numeric_dtype(column) else found
