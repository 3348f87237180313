"""The parts that a report is made of, and the one self-contained page that they become."""

import base64
import html
import io
import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import jinja2
import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from simstudy.core.errors import InputError
from simstudy.report.files import check_target, write_whole
from simstudy.report.tables import text_cells, to_csv, to_latex, to_markdown

SUFFIXES = (".html", ".htm")
MAX_ROWS = 400


@dataclass(frozen=True)
class Picture:
    figure: Figure
    caption: str

    def address(self) -> str:
        """The figure as SVG in a data address. As an image it cannot run scripts, and its text stays text."""
        buffer = io.BytesIO()
        with (
            matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "simstudy"}),
            warnings.catch_warnings(),
        ):
            # The browser draws the text, with fonts for scripts that matplotlib's lack.
            warnings.filterwarnings("ignore", message="Glyph .* missing from")
            self.figure.savefig(buffer, format="svg", dpi=200, metadata={"Date": None, "Creator": None})
        return _data_address("image/svg+xml", buffer.getvalue())


@dataclass(frozen=True, eq=False)
class Table:
    """A table, `folded` away behind its caption or not. `data` is what its CSV holds, if more than is shown."""

    frame: pd.DataFrame
    caption: str
    data: pd.DataFrame | None = None
    folded: bool = False

    def cells(self) -> tuple[list[str], list[list[str]], list[bool]]:
        return text_cells(self.frame.head(MAX_ROWS))

    def downloads(self) -> list[tuple[str, str, str]]:
        """Each format's name, suffix and data address."""
        texts = (
            ("CSV", "csv", to_csv(self.frame if self.data is None else self.data)),
            ("LaTeX", "tex", to_latex(self.frame.head(MAX_ROWS))),
            ("Markdown", "md", to_markdown(self.frame.head(MAX_ROWS))),
        )
        return [(name, suffix, _data_address("text/plain", text.encode())) for name, suffix, text in texts]


@dataclass(frozen=True)
class Points:
    """A list of sentences."""

    items: list[str]


@dataclass(frozen=True)
class Listing:
    """Text such as a traceback, folded away behind its caption."""

    text: str
    caption: str


# Plain text is a paragraph.
Part: TypeAlias = str | Picture | Table | Points | Listing


@dataclass
class Section:
    title: str
    parts: list[Part]


@dataclass(repr=False)
class Report:
    """A page: its title, a line of facts, the finding, any alerts, then the sections that have parts."""

    title: str
    facts: str
    finding: str
    alerts: list[str] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)

    def html(self) -> str:
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("simstudy.report", ""),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters["kind"] = lambda part: type(part).__name__
        sections = [section for section in self.sections if section.parts]
        return environment.get_template("page.html").render(report=self, sections=sections)

    def write(self, path: str | os.PathLike[str]) -> Path:
        """Write the page, whole or not at all, to a file whose name ends in .html."""
        target = check_target(path, SUFFIXES)
        write_whole(target, self.html())
        return target

    def __repr__(self) -> str:
        return f"Report({self.title!r}, sections={[section.title for section in self.sections]})"

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles away from the notebook's.
        return (
            f'<iframe srcdoc="{html.escape(self.html())}" style="width:100%;height:80vh;border:0"></iframe>'
        )


def picture(draw: Callable[[], Figure], caption: str) -> Part:
    """The figure, or a sentence on why these results give none. A report never fails for a figure's sake."""
    try:
        return Picture(draw(), caption)
    except InputError as error:
        return f"A figure is left out. {error}"


def _data_address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
