import json
import subprocess
import sys

from balancer_gui.messages import command_line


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
