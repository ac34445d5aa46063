"""Text that is not Unicode, and what goes wrong around the libraries that read and write files."""

import errno
import sys
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

from balancer_plugins.formats import reading
from balancer_plugins.readstat_process import ReadstatFailed
from tests.ordinary.files import frame, write_lines


@pytest.fixture
def speaking(monkeypatch):
    def set_language(language):
        monkeypatch.setattr("balancer_gui.tables.code_pages.system_language", lambda: language)

    return set_language


def test_the_note_quotes_a_word_as_it_is_read(exported, speaking):
    assert "encoding Windows-1254. If words such as '£ódŸ'" in exported("legacy-bytes-1250.csv").attrs["said"]
    speaking("pl_PL")
    out = exported("legacy-bytes-1250.csv")
    assert (out["miejscowość"][0], "such as 'Łódź'" in out.attrs["said"]) == ("Białystok", True)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not take its language from LC_ALL.")
@pytest.mark.parametrize(
    ("setting", "encoding", "word"),
    [
        ("ru_RU.UTF-8", "cp1251", "Казань"),
        ("zh_TW.UTF-8", "cp950", "臺北市"),
        ("is_IS", "cp1252", "Þórshöfn"),
        ("C", "cp1254", "Iğdır"),
    ],
)
def test_the_default_encoding_goes_by_the_systems_language(exported, monkeypatch, setting, encoding, word):
    monkeypatch.setenv("LC_ALL", setting)
    write_lines("t.csv", "town,x", f"{word},1.5", "b,2.5", encoding=encoding)
    assert exported("t.csv")["town"][0] == word


def test_a_recipe_keeps_its_encoding_on_another_system(command, speaking):
    speaking("pl_PL")
    command("run legacy-bytes-1250.csv -o first.csv --step min_max --save-recipe r.json")
    speaking("el_GR")
    command("apply r.json legacy-bytes-1250.csv -o second.csv")
    assert Path("first.csv").read_bytes() == Path("second.csv").read_bytes()


@pytest.mark.parametrize(
    ("name", "word"), [("legacy-bytes-mac.csv", "r\ufffdgion"), ("one-bad-byte.csv", "Caf\ufffd")]
)
def test_a_refusal_names_the_encoding_and_a_word(command, name, word):
    error_text = command(f"inspect {name}", status=1).err
    assert f"such as '{word}', does not match the encoding" in error_text
    assert "--encoding" in error_text


def test_other_files_in_the_wrong_encoding(command, exported):
    assert exported("legacy-bytes-mac.csv --encoding mac-roman")["région"][0] == "Rhône"
    write_lines("t.csv", "stadt\tx", "Zürich\t1,5", "Bern\t2,5", encoding="cp850")
    assert "such as 'Z\ufffdrich'" in command("inspect t.csv", status=1).err
    Path("t.csv").write_bytes(b"k,x\nCaf\xe9,1.5\n" + "Çankırı,2.5\n".encode())
    assert "such as 'Ã‡ankÄ±rÄ±'" in command("inspect t.csv").err


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8", "utf-8-sig"])
def test_unicode_is_recognised_after_a_long_first_line(exported, encoding):
    names = [f"ölçü{at}" for at in range(300)]
    write_lines("t.csv", ",".join(names), *[",".join(["1.5"] * 300)] * 2, encoding=encoding)
    assert list(exported("t.csv")) == names


def test_an_old_stata_file_is_read_in_the_chosen_encoding(exported, speaking):
    speaking("de_DE")
    assert "such as 'Þýrnak'" in exported("stat-encoding.dta").attrs["said"]
    out = exported("stat-encoding.dta --encoding cp1254")
    assert ({"Muş", "İzmir"} < set(out["il"]), "hayır" in set(out["terk"])) == (True, True)


@pytest.mark.parametrize(
    ("encoding", "flags"),
    [("cp1251", "--encoding cp1251"), ("mac-cyrillic", "--encoding mac-cyrillic"), ("utf-8", "")],
)
def test_the_encoding_holds_for_labels_too(command, encoding, flags):
    def stored(text):
        return text.encode(encoding).decode("latin-1")

    table = frame(city=[stored("Омск"), stored("Тула")], sex=[1, 2])
    labels = {"sex": {1: stored("муж"), 2: stored("жен")}}
    table.to_stata(
        "t.dta", version=117, write_index=False, value_labels=labels, variable_labels={"sex": stored("Пол")}
    )
    command(f"run t.dta -o out.sav {flags}")
    cells, about = pyreadstat.read_sav("out.sav", apply_value_formats=True)
    assert (cells.loc[0, "city"], cells.loc[0, "sex"], about.column_labels[1]) == ("Омск", "муж", "Пол")


def test_a_chosen_encoding_does_not_garble_a_unicode_spss_file(exported):
    pyreadstat.write_sav(frame(şehir=["Muş", "İzmir"]), "t.sav")
    assert exported("t.sav --encoding cp1254")["şehir"][:2].tolist() == ["Muş", "İzmir"]


def test_a_zsav_file_is_compressed(command, exported):
    frame(2000, town=["Van", "Muş"]).to_csv("t.csv", index=False)
    command("run t.csv -o out.zsav")
    command("run t.csv -o out.sav")
    assert Path("out.zsav").read_bytes().startswith(b"$FL3")
    assert Path("out.zsav").stat().st_size < Path("out.sav").stat().st_size / 3
    assert exported("out.zsav").equals(pd.read_csv("t.csv"))


def test_only_a_damaged_file_is_called_damaged(command, monkeypatch):
    Path("cut.sav").write_bytes(Path("measure-levels.sav").read_bytes()[:300])
    assert "The file is damaged" in command("inspect cut.sav", status=1).err

    def fail(*_arguments, **_options):
        raise ReadstatFailed("File has an unsupported compression scheme")

    monkeypatch.setattr(reading, "call", fail)
    error_text = command("inspect measure-levels.sav", status=1).err
    assert ("unsupported compression scheme" in error_text, "damaged" in error_text) == (True, False)


@pytest.mark.parametrize(
    ("error", "remedy"),
    [(OSError(errno.ENOSPC, "No space left"), "Free some space"), (ValueError("odd"), "Export as CSV")],
)
def test_a_failed_write_gives_its_cause(command, monkeypatch, error, remedy):
    def fail(*_arguments, **_options):
        raise error

    monkeypatch.setattr(pyreadstat, "write_sav", fail)
    error_text = command("run measure-levels.csv -o out.sav", status=1).err
    assert (remedy in error_text, "author" in error_text) == (True, False)


def test_the_last_renaming_waits_for_a_file_that_is_held_for_a_moment(exported, monkeypatch):
    refusals = [PermissionError(errno.EACCES, "Access is denied")] * 2
    rename = Path.replace

    def held(path, target):
        if refusals:
            raise refusals.pop()
        return rename(path, target)

    monkeypatch.setattr(Path, "replace", held)
    assert (len(exported("measure-levels.csv")), refusals) == (40, [])
