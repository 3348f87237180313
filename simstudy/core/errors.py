"""The error and the warning that users are meant to read."""

from numbers import Integral


class InputError(ValueError):
    """Bad input. The message names the cause and the cure; the command line prints it and exits with 2."""


class StudyWarning(UserWarning):
    """Something that changes how a result should be read."""


def whole_number(name: str, value: object, minimum: int, maximum: int | None = None) -> int:
    """Return `value` as an int within the limits, or raise an error that names the argument."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")
    if maximum is not None and int(value) > maximum:
        raise InputError(f"{name} must be at most {maximum:,}, not {int(value):,}.")
    return int(value)
