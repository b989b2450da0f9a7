import json
from decimal import Decimal

import pytest
from support import PATIENCE, numbers, rest

import tidegate
from tidegate._where import Where

VALUES = """
null true false 0 1 -7 2 9007199254740993 9223372036854775807 -9223372036854775808 123456789012345678901234567890
0.0 1.0 2.5 19.99 9007199254740992.0 1e308 0.12345678901234567890123 "" "a" "ab" "é" "\\ud83c\\udf0a" "\\uffff" "1h30m"
"12:00" "9:30" "12:00:00" "2030-01-31" "2030-02-31" "2030-01-31T13:00+01:00" "2030-01-31T12:00:00Z" "2030-01-31T13:00"
[] [1,2] [1.0,2.0] ["a",null] [[1]] {} {"a":1} {"a":null} {"a":{"b":"ab"}} {"12:00":1}
""".split()  # noqa: SIM905
OPERANDS = [
    "1",
    "-7",
    "0",
    "2.5",
    "19.99",
    "9007199254740992.0",
    "'a'",
    "'12:00'",
    '"2030-01-31 13:00"',
    "true",
]
EXPRESSIONS = [
    *(f"x {symbol} {operand}" for symbol in ("==", "<", ">=") for operand in OPERANDS),
    *(f"!(x {symbol} x)" for symbol in ("==", "!=", "<=")),
    *(f"!(x {symbol} {operand} > 1)" for symbol in "+-*/%" for operand in ("2", "-1", "0", "x")),
    *"""x;!x;x == null;x / 0.5 > 4;x - 0.5 == 0.5
    -x < 0;x / 2 == -3;x % 2 == -1;x * 100 == 1999;x == 0.12345678901234567890123;x > '\\uffff';x == 0x2
    !has(x);!has(y);!has(x.a);!has(x[1]);!has(x.a.b);x.a.b.endsWith('b');x['a'] == 1;x[1.0] == 2;x['12:00'] == 1
    !(x in [1, 'a', null, [1, 2], '12:00']);!(2 in x);!('a' in x);x == [1, 2];size(x) == 1;x.size() != 2;`x` == '\\x61'
    !x.startsWith('a');x.contains('b');y > 1 || x == 1;!(y > 1 && x == 1);!(x == 1 || y > 1);!has(attrs.a) && x == 1
    timestamp(x) - duration('1h') == timestamp('2030-01-31T12:00:00+01:00');!(duration(x) < duration('89.5m'))
    timestamp(x) - timestamp(x) == duration('0');1 + 2 * x == 5 == true;x == -9223372036854775808""".replace(
        "\n", ";"
    ).split(";"),
]


def test_a_publisher_in_python_selects_the_same_events_as_one_in_java(command, stack):
    text = "".join(f'{{"n":{n},"x":{value}}}\n' for n, value in enumerate(VALUES))
    java = command("pub", "s", "--contact-file", "p.contact", "--wait-for", len(EXPRESSIONS) + 1)
    out = stack.enter_context(tidegate.publish("s"))
    source = stack.enter_context(tidegate.subscribe("s", "p.contact"))
    pairs = {
        where: [stack.enter_context(tidegate.subscribe("s", at, where=where)) for at in ("p.contact", out.contact)]
        for where in EXPRESSIONS
    }
    java.write(text, close=True)
    for event in rest(source):
        out.submit(event)
    out.end()
    selected = {where: [[VALUES[n] for n in numbers(rest(it))] for it in pair] for where, pair in pairs.items()}
    assert {where: both for where, both in selected.items() if both[0] != both[1]} == {}
    assert sum(0 < len(both[0]) < len(VALUES) for both in selected.values()) > 70


def test_java_is_told_of_a_field_that_no_event_has(command):
    with tidegate.publish("s", contact_file="p.contact") as out:
        right, wrong = (
            command("sub", "s", "--from", "p.contact", "--where", f"{name} == 19.99 && attrs.rank == 1")
            for name in ("price", "prise")
        )
        out.await_subscribers(2, PATIENCE)
        for rank in range(3):
            out.submit({"price": Decimal("19.99"), "rank": rank}, {"rank": rank})
    assert json.loads(right.exits().out) == {"price": 19.99, "rank": 1}
    wrong.process.wait(PATIENCE)
    assert "there is no field 'prise'" in wrong.err


@pytest.mark.parametrize(
    "text",
    [
        "",
        "a >",
        "a ? b : c",
        "'open",
        "a.matches('x')",
        "has(1)",
        "1e999 > a",
        "timestamp('x') > a",
        "a b",
        "(" * 99,
        "+".join("a" * 99),
        "a == '\\q'",
        "a == 9223372036854775808",
    ],
)
def test_bad_syntax_names_its_column(text):
    with pytest.raises(ValueError, match="bad filter at column"):
        Where(text)
