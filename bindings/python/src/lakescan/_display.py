"""Text and HTML for reprs. A table's own text never acts as markup or as a terminal's command."""

import re
from collections.abc import Sequence

MOST_ROWS = 40


def printable(text: str) -> str:
    """Writes control characters and bidirectional overrides as escapes."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def without_secrets(location: str) -> str:
    """A URL without its password and its query, which may be a signature."""
    if "://" not in location:
        return location
    return re.sub(r"(://[^/:@]*):[^/]*@", r"\1@", location).partition("?")[0]


def _shown(rows: Sequence[Sequence[object]]) -> list[list[str]]:
    return [
        ["" if cell is None else printable(str(cell)) for cell in row] for row in rows[:MOST_ROWS]
    ]


def _rest(rows: Sequence[object]) -> list[str]:
    return [f"... and {len(rows) - MOST_ROWS:,} more"] if len(rows) > MOST_ROWS else []


def text_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Aligned columns. The header may be empty."""
    cells = _shown([header] if header else []) + _shown(rows)
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
    return "\n".join(lines + _rest(rows))


def html_table(header: Sequence[str], rows: Sequence[Sequence[object]], caption: str = "") -> str:
    from html import escape

    def line(tag: str, cells: list[str]) -> str:
        formatted = (f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in cells)
        return f"<tr>{''.join(formatted)}</tr>"

    title = f"<p><code>{escape(printable(caption))}</code></p>" if caption else ""
    head = f"<thead>{line('th', _shown([header])[0])}</thead>" if header else ""
    body = "".join(line("td", row) for row in _shown(rows))
    rest = "".join(f"<p>{text}</p>" for text in _rest(rows))
    return f"<div>{title}<table>{head}<tbody>{body}</tbody></table>{rest}</div>"


def shortened(text: str) -> str:
    return text if len(text) <= 200 else text[:200] + "..."
