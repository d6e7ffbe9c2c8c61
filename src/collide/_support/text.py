"""Keeps text from users' files inert wherever it is shown."""


def printable(text: str) -> str:
    """The text on one line, with control characters spelled out as escapes."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def quoted(text: str) -> str:
    """A name or a value for an error message."""
    return repr(shortened(text, 80))


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def some(names: list[str]) -> str:
    """The first few names, for a message."""
    listed = ", ".join(map(quoted, names[:5]))
    return listed + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")
