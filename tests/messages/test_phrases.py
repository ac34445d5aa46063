import json
import subprocess
import sys

import pytest

from balancer_gui.messages import command_line, rounded, shortened_apart


@pytest.mark.parametrize(
    ("value", "text"),
    [(1700000434.0, "1,700,000,434"), (-9999.7, "-10,000"), (2.94321, "2.943"), (3e200, "3e+200")],
)
def test_large_numbers_are_written_out(value, text):
    assert rounded(value, 4) == text


def test_shortened_names_stay_apart():
    names = ["Left for a rival, by choice", "Left for a rival, by agreement", "Stayed"]
    assert shortened_apart(names, 16) == ["Left … by choice", "Left … agreement", "Stayed"]
    assert len(set(shortened_apart([f"{'a' * 20}{n}{'z' * 20}" for n in range(3)], 16))) == 3


def test_suggested_flags_use_the_quotes_that_every_shell_knows():
    assert command_line("--kind", "Monthly fee=number") == '--kind "Monthly fee=number"'
    assert command_line("--sheet", "R&D's") == '--sheet "R&D\'s"'


def test_suggested_flags_come_through_the_systems_shell_unchanged():
    words = [
        "fee=5%",
        "%PATH%",
        'a %PATH% & "b"',
        "$PATH",
        'where=[a] <> "R&D"',
        '"',
        "",
        "a\\",
        'a\\"b',
        "a^b|c",
    ]
    echo = command_line(sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))", *words)
    assert json.loads(subprocess.run(echo, shell=True, capture_output=True, check=True).stdout) == words
