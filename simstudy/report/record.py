"""What every report says of the run itself: its size, what went wrong, and how to repeat it."""

import pandas as pd

from simstudy.core.text import count
from simstudy.engine import Results
from simstudy.report.page import Listing, Part, Section, Table
from simstudy.report.wording import describe, listing, varying

_MESSAGES_SHOWN = 20
_TRACEBACKS_SHOWN = 5


def facts(results: Results) -> str:
    conditions = count(len(results.conditions), "condition")
    return f"{count(results.finished, 'replication')} in {conditions}, seed {results.seed}"


def alerts(results: Results) -> list[str]:
    """What a reader must know before trusting the finding."""
    status, found = results.status, []
    if short := int((status["state"] == "unfinished").sum()):
        found.append(
            f"This study is unfinished, with {short:,} of {count(len(status), 'condition')} short of "
            f"{count(results.reps, 'replication')}. The figures cover what has run so far."
        )
    if failed := int(status["failed"].sum()):
        found.append(
            f"Something failed in {failed:,} of {count(results.finished, 'replication')}. Each figure rests on "
            "those that gave it a value, which may differ from those that did not."
        )
    return found


def failures_section(results: Results) -> Section:
    status = results.status
    failed, warned = int(status["failed"].sum()), int(status["warned"].sum())
    if not failed and not warned:
        return Section("Failures and warnings", ["No replication failed or gave a warning."])
    parts: list[Part] = [
        f"Of {count(results.finished, 'replication')}, {_some(failed)} had a failure and {_some(warned)} "
        "had a warning. No replication was redrawn."
    ]
    if stopped := int((status["state"] == "failed").sum()):
        parts.append(f"{count(stopped, 'condition')} stopped early, because every replication failed.")
    if failed:
        parts.append(_messages(results, results.failures, "error", "Errors"))
        for error in results.failures["error"].value_counts().index[:_TRACEBACKS_SHOWN]:
            first = results.failures[results.failures["error"] == error].iloc[0]
            parts.append(Listing(str(first["traceback"]), f"Traceback of {str(error)[:120]}"))
    if warned:
        parts.append(_messages(results, results.warnings, "message", "Warnings"))
    if len(status) > 1 and failed:
        parts.append(Table(status, "Replications by condition.", folded=True))
    return Section("Failures and warnings", parts)


def methods_section(
    results: Results, aims: str, data: str, estimands: str, methods: str, measures: str
) -> Section:
    """One paragraph in the order that Morris, White and Crowther (2019) advise, then seed and versions."""
    fewest, most = results.status["finished"].min(), results.status["finished"].max()
    reps = count(most, "replication") if fewest == most else f"{fewest:,} to {most:,} replications"
    targets = results.settings.get("target_mcse")
    stopping = (
        f", stopping once the Monte Carlo SE reached its target ({describe(targets)})" if targets else ""
    )
    versions = listing([f"{name} {version}" for name, version in results.versions.items()], most=40)
    paragraph = (
        f"Aims: {aims} Data: {data} Estimands: {estimands} Methods: {methods} Performance measures: {measures} "
        f"Each condition had {reps}{stopping}. The seed was {results.seed}, and the software was {versions}."
    )
    return Section("Methods", [paragraph])


def design(conditions: pd.DataFrame) -> str:
    """Such as "n = 10 and 100; sd = 1"."""
    values = {name: column.dropna().unique().tolist() for name, column in conditions.items()}
    return "; ".join(f"{name} = {listing(levels)}" for name, levels in values.items() if levels)


def _some(number: int) -> str:
    return f"{number:,}" if number else "none"


def _messages(results: Results, events: pd.DataFrame, column: str, name: str) -> Table:
    conditions = list(results.conditions.columns)
    arms = varying(events, events.columns.drop([*conditions, "rep", column, "traceback"], errors="ignore"))
    texts = events[column].value_counts().index
    rows = []
    for text in texts[:_MESSAGES_SHOWN]:
        same = events[events[column] == text]
        place = [*varying(results.conditions, conditions), *(["sampler"] if "sampler" in arms else [])]
        replications = len(same[[key for key in (*conditions, "rep") if key in same]].drop_duplicates())
        where = design(same[[key for key in place if key in same]])
        rows.append((str(text)[:500], replications, where, same["rep"].iloc[0]))
    frame = pd.DataFrame(rows, columns=["Message", "Replications", "Where", "First rep"])
    more = f": the {_MESSAGES_SHOWN} commonest of {len(texts):,} messages" * (len(texts) > _MESSAGES_SHOWN)
    return Table(frame if frame["Where"].any() else frame.drop(columns="Where"), f"{name}{more}.")
