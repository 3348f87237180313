import numpy as np
import pytest
from imblearn.over_sampling import RandomOverSampler

from simstudy import InputError
from simstudy.audit import audit_table, null_check, repair
from simstudy.report import build_audit_report, plot_derived


def test_the_page_has_every_part_and_keeps_text_as_text(sampled, noise):
    table = sampled()
    audit = audit_table(table.X, np.where(table.y, "<b>$ill$</b>", "well"), folds=np.arange(300) % 3)
    check = null_check(lambda X, y: 0.6 + y[0] / 100, *noise(), reps=20, seed=1)
    report = build_audit_report(repair(audit, reps=2, seed=1), check)
    titles = [section.title for section in report.sections]
    assert titles == ["Derived rows", "The split", "Repair", "Permuted labels", "Limits", "Methods"]
    page = report.html()
    assert page.count("<img") == 2 and "<b>$ill" not in page and "The analysis leaks" in report.alerts[0]


def test_the_picture_keeps_children_between_their_parents(sampled):
    table = sampled()
    real, lines, children = (
        sorted(
            plot_derived(audit_table(table.X, table.y)).axes[0].collections, key=lambda drawn: -drawn.zorder
        )[i]
        for i in (0, 2, 1)
    )
    assert (len(real.get_offsets()), len(children.get_offsets())) == (30, 120)
    ends = np.array(lines.get_segments())
    by_child = np.linalg.norm(ends[:, :, None] - np.asarray(children.get_offsets()), axis=3).sum(axis=1)
    detours = by_child - np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)[:, None]
    assert detours.min(axis=0).max() < 1e-9


def test_replicas_are_drawn_by_their_counts(sampled, noise):
    table = sampled(RandomOverSampler())
    bars = plot_derived(audit_table(table.X, table.y)).axes[1].patches
    assert sum(round(bar.get_center()[0]) * bar.get_height() for bar in bars) == 150
    with pytest.raises(InputError, match="none to draw"):
        plot_derived(audit_table(*noise()))
