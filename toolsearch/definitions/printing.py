"""Users' text on a terminal. It imports nothing, since every command needs it."""


def printable(text: str) -> str:
    """One line that does nothing to a terminal or a log."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
