"""Show results in a terminal and in Jupyter."""

import html
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from simstudy.engine.results import Results

_MOST_ROWS = 60
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def as_text(results: "Results") -> str:
    table = results.summary().to_string(index=False, max_rows=_MOST_ROWS, float_format=_figure, na_rep="")
    return inert("\n".join([_headline(results), table, *_notes(results)]))


def as_html(results: "Results") -> str:
    table = results.summary().to_html(index=False, max_rows=_MOST_ROWS, float_format=_figure, na_rep="")
    notes = "".join(f"<p>{html.escape(note)}</p>" for note in _notes(results))
    return f"<div><p><strong>{html.escape(_headline(results))}</strong></p>{table}{notes}</div>"


def inert(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return _CONTROL_CHARACTERS.sub(lambda match: repr(match[0])[1:-1], text)


def _figure(value: float) -> str:
    return f"{value:.4g}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _headline(results: "Results") -> str:
    return (
        f"{results.settings.get('trial', results.kind)}: {_count(results.finished, 'replication')} in "
        f"{_count(len(results.conditions), 'condition')}, seed {results.seed}, {results.elapsed:.1f} s"
    )


def _notes(results: "Results") -> list[str]:
    status, notes = results.status, []
    states = {
        "unfinished": f"short of {_count(results.reps, 'replication')}; repeat the call to resume",
        "failed": "stopped early, because every replication failed",
        "precise": "stopped at the target precision",
    }
    for state, meaning in states.items():
        if conditions := int((status["state"] == state).sum()):
            notes.append(f"{_count(conditions, 'condition')} {meaning}.")
    for count, name, column in (("failed", "failures", "error"), ("warned", "warnings", "message")):
        if reps := int(status[count].sum()):
            commonest = str(results.tables[name][column].value_counts().index[0]).partition("\n")[0][:200]
            notes.append(f"{_count(reps, 'replication')} had {name} (see .{name}), most often {commonest}")
    return notes
