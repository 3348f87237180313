"""The settings at which Szeghalmy & Fazekas (2023) ran their eleven named samplers."""

from itertools import product
from typing import Any

from simstudy.core.naming import look_up

_PROPORTIONS = (0.1, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0)
_K = (3, 5, 7)
_ENERGIES = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 25.0, 50.0, 100.0)


def _crossed(**factors: tuple[Any, ...]) -> list[dict[str, Any]]:
    return [dict(zip(factors, values, strict=True)) for values in product(*factors.values())]


_GRIDS = {
    "smote": _crossed(k=_K),
    "smote-tomek": _crossed(k=_K),
    "smote-ipf": _crossed(k=_K, voting=("majority", "consensus")),
    "lee": _crossed(k=_K, level=(0.3, 0.5, 0.7)),
    "ccr": _crossed(energy=_ENERGIES),
    "assembled": _crossed(k=_K, pop=(2, 4, 5), thres=(0.1, 0.3, 0.5)),
    "prowsyn": _crossed(k=_K, levels=(3, 5, 7), theta=(0.1, 1.0, 2.0)),
    "smobd": _crossed(eta=(0.1, 0.5, 0.9), t=(1.5, 2.5), eps=(0.1, 0.5, 1.0, 2.0)),
    "lvq": _crossed(k=_K, centres=(4, 8, 12)),
    "gmm": _crossed(k=_K),
    "polyfit": _crossed(topology=("star", "bus", "mesh")) + _crossed(topology=("poly",), degree=(1, 2, 3)),
}


def parameter_grid(name: str) -> list[dict[str, Any]]:
    """The paper's settings of one of its eleven samplers, each to be passed on as `get(name, **setting)`.

    There are 931 in all. The paper has 994, since its G-SMOTE comes in four variants that ours lacks.
    """
    settings = look_up("parameter grid", name, _GRIDS)
    return [{"proportion": proportion, **setting} for proportion in _PROPORTIONS for setting in settings]
