"""Binds the parameters of a caller's SQL text."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from lakescan import _filter
from lakescan._errors import InvalidArgumentError

Parameters: TypeAlias = Sequence[object] | Mapping[str, object]

# Quoted text comes first, so that nothing inside it counts as a placeholder.
_TOKEN = r"""(?is)'[^']*'?|"[^"]*"?|`[^`]*`?|(?:\b(NOT\s+)?(IN)\s*)?(\?|:[^\W\d]\w*)"""


def _literal(value: object) -> str:
    from decimal import Decimal

    # In text a number has any size, and means just its digits.
    if isinstance(value, float) and math.isfinite(value):
        return float.__repr__(value)
    if type(value) is int or (type(value) is Decimal and value.is_finite()):
        return str(value)
    return _filter.literal(value)


def _one_of(literals: Sequence[str], *, negated: bool = False) -> str:
    """What follows a column in a test of membership. The language has no empty list."""
    if not literals:
        return "IN (NULL) IS NOT TRUE" if negated else "IN (NULL) IS TRUE"
    return f"{'NOT IN' if negated else 'IN'} ({', '.join(literals)})"


def bind(where: str, parameters: Parameters) -> str:
    """Replaces each `?` or `:name` by its value. After IN, the value is a collection."""
    if isinstance(parameters, str | bytes) or not isinstance(parameters, Sequence | Mapping):
        raise InvalidArgumentError("params is a list of values for ?, or a dict for :name")
    used = 0

    def value_of(placeholder: str) -> object:
        nonlocal used
        if isinstance(parameters, Mapping) != (placeholder != "?"):
            raise InvalidArgumentError("? takes its value from a list, and :name from a dict")
        if isinstance(parameters, Mapping):
            if placeholder[1:] not in parameters:
                raise InvalidArgumentError(f"params has no value for {placeholder}")
            return parameters[placeholder[1:]]
        used += 1
        if used > len(parameters):
            raise InvalidArgumentError(f"params has no value for ? number {used}")
        return parameters[used - 1]

    def replace(token: re.Match[str]) -> str:
        negation, membership, placeholder = token.groups()
        if not placeholder:
            return token[0]
        value = value_of(placeholder)
        if not membership:
            formatted = _literal(value)
        elif isinstance(value, str | bytes) or not isinstance(value, Iterable):
            raise InvalidArgumentError(f"IN {placeholder} takes a list, not {type(value).__name__}")
        else:
            formatted = _one_of([_literal(item) for item in value], negated=bool(negation))
        # Blanks keep the literal from fusing with its neighbours.
        before = where[token.start() - 1 : token.start()].strip(" (")
        after = where[token.end() : token.end() + 1].strip(" ),")
        return f"{' ' if before else ''}{formatted}{' ' if after else ''}"

    bound = re.sub(_TOKEN, replace, where)
    if not isinstance(parameters, Mapping) and used < len(parameters):
        raise InvalidArgumentError(f"params has {len(parameters)} values, but the filter {used} ?")
    return bound
