"""For the API page. Our docstrings put a description where numpydoc has a type: `name : what it means`."""

import re
import textwrap

import griffe

SECTION = re.compile(r"^(Parameters|Attributes)\n-+\n((?:.+\n?)+)", re.MULTILINE)


def as_google(section):
    entries = re.sub(r"^(\w[\w, ]*) : ", r"\1: ", section[2], flags=re.MULTILINE)
    return f"{section[1]}:\n{textwrap.indent(entries, '    ')}"


class Descriptions(griffe.Extension):
    def on_instance(self, *, obj, **_):
        if obj.docstring:
            obj.docstring.value = SECTION.sub(as_google, obj.docstring.value)

    def on_attribute_instance(self, *, attr, **_):
        """Show a sampler's `k = whole(5, 2)` as its default, 5."""
        call = attr.value
        if isinstance(call, griffe.ExprCall) and str(call.function) in ("whole", "number", "one_of"):
            attr.value = call.arguments[0]
