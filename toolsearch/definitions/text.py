"""Text made fit to show or send. Every command loads this, so it imports next to nothing."""

import re


def printable(text: str) -> str:
    """One line that does nothing to a terminal or a log."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def well_formed(text: str) -> str:
    """With `?` for half a surrogate pair, which UTF-8 and tokenizers refuse."""
    return text.encode(errors="replace").decode()


def one_line(text: str, max_chars: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= max_chars else text[: max_chars - 1].rstrip() + "…"


def shortened(text: str, max_chars: int) -> str:
    """Cut after a sentence or a line, where one ends in the second half."""
    if len(text) <= max_chars:
        return text
    ends = [match.end() for match in re.finditer(r"[.!?](?=\s)|[。\n]", text[:max_chars])]
    return text[: ends[-1]].rstrip() if ends and ends[-1] > max_chars // 2 else text[: max_chars - 1] + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
