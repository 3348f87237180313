"""The models, splitters, samplers and measures of a study, each under the name that the results show."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

from sklearn.base import BaseEstimator, is_regressor

from simstudy import models, samplers, splitters
from simstudy.core.errors import InputError, whole_number
from simstudy.core.naming import look_up
from simstudy.crossval.steps import Step
from simstudy.crossval.summary import CORRECT, INCORRECT
from simstudy.measures.registry import MEASURES, Measure, as_measure, needs_probabilities
from simstudy.models.binary import fits_parts
from simstudy.samplers.foreign import ForeignSampler, as_sampler
from simstudy.splitters.base import Splitter
from simstudy.splitters.foreign import ForeignSplitter, as_splitter

LEAK = "leak"


class Arm(NamedTuple):
    model: str
    cv: str
    sampler: str
    order: str


@dataclass(frozen=True)
class Arms:
    models: dict[str, Any]
    splitters: dict[str, Splitter | ForeignSplitter]
    samplers: dict[str, samplers.Sampler | Step | None]
    measures: dict[str, Measure | None]  # the leak is no function of the predictions
    orders: tuple[str, ...]

    @classmethod
    def parse(cls, model: Any, cv: Any, sampler: Any, measures: Any, incorrect: bool) -> "Arms":
        arms = cls(
            _named("model", model, _model),
            _named("cv", cv, _splitter),
            named_samplers(sampler),
            _named("measures", measures, _measure),
            (CORRECT, INCORRECT) if incorrect else (CORRECT,),
        )
        needy = [name for name, measure in arms.measures.items() if needs_probabilities(measure)]
        if needy and not any(map(gives_probabilities, arms.models.values())):
            raise InputError(
                f"{needy[0]} needs probabilities, which {', '.join(arms.models)} cannot give. Leave the measure "
                "out, or use a model with predict_proba."
            )
        return arms

    def all(self) -> list[Arm]:
        """In running order: arms that share their samples are neighbours."""
        return [
            Arm(model, cv, name, order)
            for cv in self.splitters
            for name, sampler in self.samplers.items()
            for order in ((CORRECT,) if sampler is None else self.orders)
            for model in self.models
        ]

    def is_ours(self, arm: Arm) -> bool:
        """Whether no foreign code runs in it."""
        foreign = isinstance(self.samplers[arm.sampler], ForeignSampler | Step)
        return (
            not foreign
            and isinstance(self.splitters[arm.cv], Splitter)
            and fits_parts(self.models[arm.model])
        )


def named_samplers(given: Any) -> dict[str, samplers.Sampler | Step | None]:
    """One sampler, a list or a dictionary, under the names that results show. None stands for no sampling."""
    return _named("samplers", given, _sampler)


def gives_probabilities(model: Any) -> bool:
    return hasattr(model, "predict_proba")


def _named(argument: str, given: Any, build: Callable[[Any], Any]) -> dict[str, Any]:
    if isinstance(given, Mapping):
        pairs = [(str(name), item) for name, item in given.items()]
    else:
        pairs = [(_name(item), item) for item in (given if isinstance(given, list | tuple) else [given])]
    if not pairs:
        raise InputError(f"{argument} is empty. Give at least one.")
    names = [name for name, _ in pairs]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(
            f"{argument} has {twice[0]!r} twice. Drop one, or name them, as in {{'a': ..., 'b': ...}}."
        )
    built = {name: build(item) for name, item in pairs}
    for _, item in pairs:
        _check_ready(item)
    return built


def _check_ready(item: Any) -> None:
    """A part that needs something outside Python, such as R, says so now rather than fail in every fold."""
    nested = item.get_params().values() if hasattr(item, "get_params") else ()
    for part in (item, *nested):
        if hasattr(part, "check_ready") and not isinstance(part, type):
            part.check_ready()


def _name(item: Any) -> str:
    if item is None or isinstance(item, str):
        return str(item).strip().lower()
    if isinstance(item, Real):
        return f"{float(item):g}-fold"
    if isinstance(item, Splitter):
        return item.label
    return str(getattr(item, "__name__", type(item).__name__)).strip("<>").lower()


def _model(item: Any) -> Any:
    model = models.get(item) if isinstance(item, str) else item
    usable = not isinstance(model, type) and hasattr(model, "fit") and hasattr(model, "predict")
    if not usable or (isinstance(model, BaseEstimator) and is_regressor(model)):
        raise InputError(
            f"{item!r} is no classifier. Give a name, or an object with fit and predict, such as CART()."
        )
    return model


def _splitter(item: Any) -> Splitter | ForeignSplitter:
    if isinstance(item, Real):
        return splitters.SCV(whole_number("The number of folds", item, 2))
    return splitters.get(item) if isinstance(item, str) else as_splitter(item)


def _measure(item: Any) -> Measure | None:
    return look_up("measure", item, {**MEASURES, LEAK: None}) if isinstance(item, str) else as_measure(item)


def _sampler(item: Any) -> samplers.Sampler | Step | None:
    if _name(item) == "none":
        return None
    if hasattr(item, "fit_transform") and not hasattr(item, "fit_resample") and not isinstance(item, type):
        return Step(item)
    return samplers.get(item) if isinstance(item, str) else as_sampler(item)
