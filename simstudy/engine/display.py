"""Show results in a terminal and in Jupyter."""

import html
from typing import TYPE_CHECKING

from simstudy.core.text import count, inert

if TYPE_CHECKING:
    from simstudy.engine.results import Results

_MOST_ROWS = 60


def as_text(results: "Results") -> str:
    table = results.summary().to_string(index=False, max_rows=_MOST_ROWS, float_format=_figure, na_rep="")
    return inert("\n".join([_headline(results), table, *_notes(results)]))


def as_html(results: "Results") -> str:
    table = results.summary().to_html(index=False, max_rows=_MOST_ROWS, float_format=_figure, na_rep="")
    notes = "".join(f"<p>{html.escape(note)}</p>" for note in _notes(results))
    return f"<div><p><strong>{html.escape(_headline(results))}</strong></p>{table}{notes}</div>"


def _figure(value: float) -> str:
    return f"{value:.4g}"


def _headline(results: "Results") -> str:
    return (
        f"{results.settings.get('trial', results.kind)}: {count(results.finished, 'replication')} in "
        f"{count(len(results.conditions), 'condition')}, seed {results.seed}, {results.elapsed:.1f} s"
    )


def _notes(results: "Results") -> list[str]:
    status, notes = results.status, []
    states = {
        "unfinished": f"short of {count(results.reps, 'replication')}; repeat the call to resume",
        "failed": "stopped early, because every replication failed",
        "precise": "stopped at the target precision",
    }
    for state, meaning in states.items():
        if conditions := int((status["state"] == state).sum()):
            notes.append(f"{count(conditions, 'condition')} {meaning}.")
    for tally, name, column in (("failed", "failures", "error"), ("warned", "warnings", "message")):
        if reps := int(status[tally].sum()):
            commonest = str(results.tables[name][column].value_counts().index[0]).partition("\n")[0][:200]
            notes.append(f"{count(reps, 'replication')} had {name} (see .{name}), most often {commonest}")
    return notes
