"""What a function's code says, apart from its layout, comments and place in a file."""

import ast
import dis
import linecache
import site
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from types import CodeType
from typing import Any

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


@cache
def is_installed(file: str) -> bool:
    """Whether a file belongs to Python, an installed package or simstudy, rather than to the user."""
    homes = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    homes += [str(Path(__file__).parents[2] / package) for package in ("simstudy", "r_compat")]
    return file.startswith("<frozen") or any(Path(file).is_relative_to(home) for home in homes)


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """`code` and every function, class and comprehension defined inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def global_names(code: CodeType) -> list[str]:
    """The global variables that the code reads."""
    steps = (step for inner in nested_code(code) for step in dis.get_instructions(inner))
    return sorted({step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")})


def own_imports(code: CodeType) -> dict[str, list[str]]:
    """The normalised files of the user's own modules and packages that the code imports in its body."""
    steps = (step for inner in nested_code(code) for step in dis.get_instructions(inner))
    found = {}
    for name in {step.argval.partition(".")[0] for step in steps if step.opname == "IMPORT_NAME"}:
        with suppress(ImportError, ValueError, SyntaxError):  # the trial will report it, if it matters
            spec = find_spec(name)
            if spec and spec.origin and spec.origin.endswith(".py") and not is_installed(spec.origin):
                origin = Path(spec.origin)
                files = sorted(origin.parent.rglob("*.py")) if spec.submodule_search_locations else [origin]
                found[f"import {name}"] = [ast.unparse(ast.parse(file.read_bytes())) for file in files]
    return found


def meaning(code: CodeType) -> Any:
    """The normalised source; or the instructions, where the source is gone or was edited since it ran."""
    instructions = _instructions(code)
    key = (code.co_name, code.co_firstlineno)
    linecache.checkcache(code.co_filename)
    sources, compiled = _definitions("".join(linecache.getlines(code.co_filename)))
    if len(sources.get(key, ())) == 1 and key in compiled and _instructions(compiled[key]) == instructions:
        return sources[key][0]
    return instructions


def _instructions(code: CodeType) -> list[Any]:
    constants = [_instructions(item) if isinstance(item, CodeType) else item for item in code.co_consts]
    return [
        code.co_code,
        code.co_exceptiontable,
        code.co_names,
        code.co_varnames,
        code.co_freevars,
        constants,
    ]


@lru_cache(maxsize=16)
def _definitions(text: str) -> tuple[dict[tuple[str, int], list[str]], dict[tuple[str, int], CodeType]]:
    """A file's functions by name and first line: as source without docstrings, and compiled."""
    try:
        tree = ast.parse(text)
        module = compile(tree, "<source>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return {}, {}
    nodes = [node for node in ast.walk(tree) if isinstance(node, _Definition)]
    for node in nodes:
        if not isinstance(node, ast.Lambda) and ast.get_docstring(node) is not None:
            node.body = node.body[1:] or [ast.Pass()]
    sources: dict[tuple[str, int], list[str]] = {}
    for node in nodes:
        line = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        sources.setdefault((getattr(node, "name", "<lambda>"), line), []).append(ast.unparse(node))
    return sources, {(code.co_name, code.co_firstlineno): code for code in nested_code(module)}
