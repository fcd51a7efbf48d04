"""Translates those of Polars' regular expressions that LIKE can express."""

import re

from lakescan import _pushdown as push
from lakescan._filter import Column
from lakescan._pushdown import Condition, Operand, Untranslatable

# A wildcard, an escaped sign or a plain character.
_PART = r"\.\*?|\\[-\\.+*?()|\[\]{}^$#&~]|[^\\.+*?()|\[\]{}^$]"
_WHOLE = re.compile(rf"(?P<lines>\(\?s\))?(?P<start>\^)?(?P<parts>(?:{_PART})*+)(?P<end>\$)?")
_WILDCARDS = {".*": "%", ".": "_"}


def matches(subject: Operand, pattern: str) -> Condition:
    # Polars' SQL puts the flag behind the anchor.
    whole = _WHOLE.fullmatch(re.sub(r"^\^\(\?s\)", "(?s)^", pattern))
    if not whole:
        raise Untranslatable
    parts = re.findall(_PART, whole["parts"])
    like = "".join(_WILDCARDS.get(part) or re.sub("([%_!])", r"!\1", part[-1]) for part in parts)
    like = ("" if whole["start"] else "%") + like + ("" if whole["end"] else "%")
    found = push.holds_text(subject, lambda column, text: Column.like(column, text, "!"), like)
    if whole["lines"] or not _WILDCARDS.keys() & parts:
        return found
    # Without the flag, a wildcard does not match a line break.
    return Condition(found.true, True, exact=False)
