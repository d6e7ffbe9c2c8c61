"""Reads one literal table out of a Lua program, without running any of it.

The program is cut into tokens as in section 3.1 of the Lua manual, so that comments and strings
hide nothing and fake nothing. The table is then read by recursive descent. It may hold only tables,
strings, numbers and flags: an expression is an error, since its value would need the program run.
"""

import re
from typing import Any, NoReturn

from collide._support.text import quoted
from collide.formats.documents import MAX_DEPTH, TOO_DEEP, DocumentError, Repeating

# A comment or a string that is never closed still matches, so that no text is scanned twice.
_TOKEN = re.compile(
    rb"""
      (?P<comment> --\[(?P<level>=*+)\[ .*? (?:\](?P=level)\]|\Z) | --[^\r\n]*+ )
    | (?P<string> "(?:[^"\\\r\n]++|\\.)*+" | '(?:[^'\\\r\n]++|\\.)*+' )
    | (?P<unclosed> ["'][^\r\n]*+ )
    | (?P<hexadecimal> 0[xX][0-9a-fA-F]{1,16} )
    | (?P<integer> \d{1,18}+ (?![\d.eE]) )
    | (?P<real> (?:\d++\.?\d*+|\.\d++) (?:[eE][-+]?\d++)? )
    | (?P<name> \w++ )
    | (?P<symbol> \S )
    | (?P<end> \Z )
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(rb"\\(?:(\d{1,3})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
_CONTROLS = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))
_FLAGS = {b"true": True, b"false": False}


def table_in_function(program: bytes, *, function: str, field: str) -> Any:
    """The first table that is assigned to `field` after the name `function`.

    A table with keys becomes a dict, and any other a list.
    """
    reader = _Reader(program)
    reader.skip_past(function.encode())
    while True:
        reader.skip_past(field.encode())
        if reader.accept(b"=") and reader.token[0] == b"{":
            return reader.value(depth=1)


class _Reader:
    def __init__(self, program: bytes) -> None:
        self.program = program
        self.tokens = (token for token in _TOKEN.finditer(program) if token.lastgroup != "comment")
        self.token = next(self.tokens)

    def advance(self) -> bytes:
        """Steps over the current token, and returns its text."""
        text = self.token[0]
        self.token = next(self.tokens, self.token)
        return text

    def accept(self, text: bytes) -> bool:
        return self.token[0] == text and bool(self.advance())

    def expect(self, text: bytes) -> None:
        if not self.accept(text):
            self.refuse(quoted(text.decode()))

    def skip_past(self, name: bytes) -> None:
        while self.advance() != name:
            if self.token.lastgroup == "end":
                raise DocumentError(f"not a Solar2D export: its Lua has no {name.decode()}")

    def refuse(self, expected: str) -> NoReturn:
        line = len(self.program[: self.token.start() + 1].splitlines())
        found = quoted(self.token[0].decode(errors="replace")) if self.token[0] else "the end"
        raise DocumentError(f"not plain Lua data: line {line} needs {expected}, not {found}")

    def value(self, depth: int) -> Any:
        if self.accept(b"{"):
            return self.table(depth)
        if self.token.lastgroup == "string":
            return self.string()
        if self.token[0] in _FLAGS:
            return _FLAGS[self.advance()]
        return -self.number() if self.accept(b"-") else self.number()

    def number(self) -> float:
        match self.token.lastgroup:
            case "integer":
                return int(self.advance())
            case "hexadecimal":
                return int(self.advance(), 16)
            case "real":
                return float(self.advance())
        self.refuse("a number, a string, a flag or a table")

    def string(self) -> str:
        if self.token.lastgroup != "string":
            self.refuse("a string")
        try:
            text = _ESCAPE.sub(_unescaped, self.token[0][1:-1]).decode()
        except ValueError:
            self.refuse("a string in UTF-8")
        self.advance()
        return text

    def table(self, depth: int) -> list[Any] | Repeating:
        if depth > MAX_DEPTH:
            raise DocumentError(TOO_DEEP)
        items, fields = [], Repeating()
        while not self.accept(b"}"):
            if (key := self.key()) is None:
                items.append(self.value(depth + 1))
            else:
                fields[key] = self.value(depth + 1)
            if items and fields:
                self.refuse("a table whose values all have keys, or none")
            if not (self.accept(b",") or self.accept(b";") or self.token[0] == b"}"):
                self.refuse("a comma or '}'")
        return fields or items

    def key(self) -> str | None:
        if self.accept(b"["):
            key = self.string()
            self.expect(b"]")
        elif self.token.lastgroup == "name" and self.token[0] not in _FLAGS:
            key = self.advance().decode()
        else:
            return None
        self.expect(b"=")
        return key


def _unescaped(escape: re.Match[bytes]) -> bytes:
    decimal, hexadecimal, other = escape.groups()
    if other:
        return bytes([_CONTROLS.get(other[0], other[0])])
    return bytes([int(decimal) if decimal else int(hexadecimal, 16)])
