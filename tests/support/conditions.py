"""Filters as SQL text together with their meaning, after docs/filters.md.

Nothing here parses: each function builds the text and the Python test side by side. A test gives
True, False or None for a row, which is a dict of the plain values of values.py.
"""

import math
import operator
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

OPERATORS = {
    "=": operator.eq,
    "<>": operator.ne,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# Each once, as standard SQL spells it.
COMPARISONS = {symbol: test for symbol, test in OPERATORS.items() if symbol != "!="}


class Term(NamedTuple):
    """A column, a literal or a condition."""

    sql: str
    value: Callable[[dict[str, Any]], Any]


def quoted(path: Sequence[str]) -> str:
    return ".".join('"' + name.replace('"', '""') + '"' for name in path)


def text_literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def column(*path: str) -> Term:
    def value(row: Any) -> Any:
        for name in path:
            row = None if row is None else row[name]
        return row

    return Term(quoted(path), value)


def literal(sql: str, value: Any) -> Term:
    return Term(sql, lambda _: value)


def rank(value: Any) -> tuple[bool, Any]:
    """A key under which NaN is highest and text goes by its bytes."""
    if isinstance(value, float) and math.isnan(value):
        return True, 0
    return False, value.encode() if isinstance(value, str) else value


def compare(left: Term, sign: str, right: Term) -> Term:
    def value(row: dict[str, Any]) -> bool | None:
        a, b = left.value(row), right.value(row)
        return None if a is None or b is None else OPERATORS[sign](rank(a), rank(b))

    return Term(f"{left.sql} {sign} {right.sql}", value)


def negation(term: Term) -> Term:
    def value(row: dict[str, Any]) -> bool | None:
        truth = term.value(row)
        return None if truth is None else not truth

    return Term(f"NOT ({term.sql})", value)


def junction(word: str, terms: Sequence[Term]) -> Term:
    decisive = word == "OR"

    def value(row: dict[str, Any]) -> bool | None:
        truths = [term.value(row) for term in terms]
        if decisive in truths:
            return decisive
        return None if None in truths else not decisive

    return Term(f" {word} ".join(f"({term.sql})" for term in terms), value)


def written_as(subject: Term, negated: bool, rest: str, meaning: Term) -> Term:
    sql = f"{subject.sql} {'NOT ' * negated}{rest}"
    return Term(sql, (negation(meaning) if negated else meaning).value)


def is_null(subject: Term, negated: bool = False) -> Term:
    sql = f"{subject.sql} IS {'NOT ' * negated}NULL"
    return Term(sql, lambda row: (subject.value(row) is None) != negated)


def between(subject: Term, low: Term, high: Term, negated: bool = False) -> Term:
    meaning = junction("AND", [compare(subject, ">=", low), compare(subject, "<=", high)])
    return written_as(subject, negated, f"BETWEEN {low.sql} AND {high.sql}", meaning)


def among(subject: Term, items: Sequence[Term], negated: bool = False) -> Term:
    meaning = junction("OR", [compare(subject, "=", item) for item in items])
    return written_as(subject, negated, f"IN ({', '.join(item.sql for item in items)})", meaning)


def like(subject: Term, pattern: str, negated: bool = False) -> Term:
    wildcards = {"%": ".*", "_": "."}
    regex = re.compile("".join(wildcards.get(c, re.escape(c)) for c in pattern), re.DOTALL)

    def value(row: dict[str, Any]) -> bool | None:
        text = subject.value(row)
        return None if text is None else bool(regex.fullmatch(text))

    return written_as(subject, negated, f"LIKE {text_literal(pattern)}", Term("", value))
