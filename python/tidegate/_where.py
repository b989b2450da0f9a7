"""Parses the `where` language of docs/reference/filters.md into functions."""

import math
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NoReturn

from tidegate import _where_values as values
from tidegate._bytes import LONG_RANGE, Attributes
from tidegate._where_values import UnevaluableError

_LENGTH_LIMIT = 4096
_DEPTH_LIMIT = 64
_TOKEN = re.compile(
    r"""(?P<number>0[xX][0-9a-fA-F]+|(?:[0-9]*\.[0-9]+|[0-9]+)(?:[eE][+-]?[0-9]+)?)
      | (?P<name>[A-Za-z_][A-Za-z0-9_]*)
      | (?P<quoted>(?P<quote>["'`])(?:\\.|(?!(?P=quote))[^\\\r\n])*(?P=quote))
      | (?P<symbol>&&|\|\||[=!<>]=|[-+*/%!<>()\[\].,])
      | (?P<end>\Z)""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(?:([xX][0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})|([0-3][0-7]{2})|(.))")
_ESCAPED = dict(zip("abfnrtv\\?\"'`", "\a\b\f\n\r\t\v\\?\"'`", strict=True))
_WORDS = {"true": True, "false": False, "null": None}
_LEVELS = (("==", "!=", "<", "<=", ">", ">=", "in"), ("+", "-"), ("*", "/", "%"))


class _Node:
    """A part of an expression. `has` is set if it reads a member, and tells whether there is one."""

    def __init__(self, value: Callable[[Attributes], Any], *operands: "_Node") -> None:
        self.value = value
        self.depth: int = 1 + max((it.depth for it in operands), default=0)
        self.has: Callable[[Attributes], bool] | None = None
        self.text: str | None = None


def _apply(function: Callable[..., Any], *operands: _Node) -> _Node:
    return _Node(lambda scope: function(*(it.value(scope) for it in operands)), *operands)


def _constant(value: Any) -> _Node:
    node = _Node(lambda _: value)
    node.text = value if isinstance(value, str) else None
    return node


def _member(holder: _Node, key: _Node) -> _Node:
    node = _apply(values.member, holder, key)
    node.has = lambda scope: values.has(holder.value(scope), key.value(scope))
    return node


def _chain(decisive: bool, operands: list[_Node]) -> _Node:
    def value(scope: Attributes) -> bool:
        failure = None
        for operand in operands:
            try:
                if values.boolean(operand.value(scope)) is decisive:
                    return decisive
            except UnevaluableError as e:
                failure = failure or e
        if failure:
            raise failure
        return not decisive

    return operands[0] if len(operands) == 1 else _Node(value, *operands)


class Where:
    """An expression. Bad syntax is a ValueError."""

    def __init__(self, text: str) -> None:
        self._source, self._start, self._end, self._nesting = text, 0, 0, 0
        if len(text) > _LENGTH_LIMIT:
            self._refuse(f"it has {len(text)} characters, and the limit is {_LENGTH_LIMIT}")
        self._advance()
        self._root = self._expression()
        if self._kind != "end":
            self._expected("an operator such as && or ||")

    def test(self, fields: dict[str, Any], attributes: Attributes) -> bool:
        """Returns whether an event matches, or raises UnevaluableError."""
        return values.boolean(self._root.value({"attrs": attributes} | fields))

    def _refuse(self, cause: str) -> NoReturn:
        raise ValueError(f"bad filter at column {self._start + 1}: {cause}")

    def _expected(self, what: str) -> NoReturn:
        self._refuse(f"expected {what}, but found {self._token!r}" if self._token else f"expected {what}, at the end")

    def _advance(self) -> None:
        self._start = len(self._source) - len(self._source[self._end :].lstrip(" \t\r\n\f"))
        found = _TOKEN.match(self._source, self._start)
        if not found:
            stray = self._source[self._start]
            self._refuse(f"unexpected {stray!r}" + (f"; did you mean {2 * stray!r}?" if stray in "=&|" else ""))
        self._kind, self._token, self._end = found.lastgroup, found[0], found.end()

    def _accept(self, *tokens: str) -> str:
        token = self._token if self._token in tokens else ""
        if token:
            self._advance()
        return token

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            self._expected(repr(token))

    def _expression(self, symbol: str = "||") -> _Node:
        operands: list[_Node] = []
        while not operands or self._accept(symbol):
            operands.append(self._expression("&&") if symbol == "||" else self._binary(0))
        return _chain(symbol == "||", operands)

    def _binary(self, level: int) -> _Node:
        if level == len(_LEVELS):
            return self._unary()
        left = self._binary(level + 1)
        while symbol := self._accept(*_LEVELS[level]):
            left = _apply(values.operator(symbol), left, self._binary(level + 1))
        if max(left.depth, self._nesting) > _DEPTH_LIMIT:
            self._refuse(f"its operations nest more than {_DEPTH_LIMIT} deep")
        return left

    def _unary(self) -> _Node:
        self._nesting += 1
        if self._nesting > _DEPTH_LIMIT:
            self._refuse(f"its operations nest more than {_DEPTH_LIMIT} deep")
        if self._accept("!"):
            node = _apply(lambda it: not values.boolean(it), self._unary())
        elif not self._accept("-"):
            node = self._suffixes(self._primary())
        elif self._kind == "number":
            node = self._suffixes(self._number("-"))  # The least integer has no positive twin to negate.
        else:
            node = _apply(values.negate, self._unary())
        self._nesting -= 1
        return node

    def _suffixes(self, node: _Node) -> _Node:
        while symbol := self._accept(".", "["):
            if symbol == "[":
                node = _member(node, self._expression())
                self._expect("]")
            else:
                name = self._name("a field's name")
                node = self._call(name, [node]) if self._accept("(") else _member(node, _constant(name))
        return node

    def _primary(self) -> _Node:
        if self._kind == "number":
            return self._number("")
        if self._kind == "quoted" and self._token[0] != "`":
            return _constant(self._unquote())
        if word := self._accept(*_WORDS):
            return _constant(_WORDS[word])
        if self._accept("("):
            inner = self._expression()
            self._expect(")")
            return inner
        if self._accept("["):
            return _apply(lambda *items: list(items), *self._items("]"))
        name = self._name("a value or a field")
        return self._call(name, []) if self._accept("(") else _member(_Node(lambda scope: scope), _constant(name))

    def _name(self, wanted: str) -> str:
        if self._token.startswith("`"):
            return self._unquote()
        if self._kind != "name" or self._token == "in":
            self._expected(wanted)
        return self._accept(self._token)

    def _unquote(self) -> str:
        def unescape(escape: re.Match[str]) -> str:
            code = int(escape[1][1:], 16) if escape[1] else int(escape[2], 8) if escape[2] else -1
            if escape[3] not in _ESCAPED and not (0 <= code < 0xD800 or 0xDFFF < code <= 0x10FFFF):
                self._refuse("invalid escape; write a backslash as \\\\")
            return _ESCAPED.get(escape[3]) or chr(code)

        text = _ESCAPE.sub(unescape, self._token[1:-1])
        self._advance()
        return text

    def _number(self, sign: str) -> _Node:
        digits = sign + self._token.lower()
        is_fraction = "x" not in digits and ("." in digits or "e" in digits)
        number = float(digits) if is_fraction else int(digits, 16 if "x" in digits else 10)
        if not (math.isfinite(number) if is_fraction else number in LONG_RANGE):
            self._refuse("the number does not fit in 64 bits")
        self._advance()
        return _constant(values.Fraction(Decimal(digits)) if is_fraction and number else number)

    def _items(self, close: str) -> list[_Node]:
        items = []
        while self._token != close:
            items.append(self._expression())
            if not self._accept(","):
                break
        self._expect(close)
        return items

    def _call(self, name: str, target: list[_Node]) -> _Node:
        operands = target + self._items(")")
        if name == "has" and not target and len(operands) == 1 and operands[0].has:
            return _Node(operands[0].has, *operands)
        function, count = (values.METHODS if target else values.FUNCTIONS).get(name, (None, 0))
        if not function or len(operands) != count:
            self._refuse(
                f"there is no such call of {name!r}; there are has(field), size(x), timestamp(s), duration(s),"
                " s.startsWith(t), s.endsWith(t) and s.contains(t)"
            )
        if name in ("timestamp", "duration") and operands[0].text is not None:
            try:
                return _constant(function(operands[0].text))
            except UnevaluableError as e:
                self._refuse(str(e))
        return _apply(function, *operands)
