"""`python -m resources.app_build.build`: the app for this system, and on Windows its installer."""

import os
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

import jinja2
import PyInstaller.__main__

from balancer_gui import __version__

from .document_types import table_endings

HERE = Path(__file__).parent
SPEC = HERE.parent / "balancer.spec"


def main() -> None:
    parser = ArgumentParser(
        prog="python -m resources.app_build.build", description="Build the app for this system."
    )
    parser.add_argument("--into", type=Path, default=Path("dist"), help="the folder for it; dist by default")
    parser.add_argument(
        "--script-only", action="store_true", help="write setup.nsi, but do not run NSIS on it"
    )
    flags = parser.parse_args()
    nsis = _find_nsis() if sys.platform == "win32" and not flags.script_only else None
    work = flags.into / "work"
    folders = ["--distpath", str(flags.into), "--workpath", str(work)]
    PyInstaller.__main__.run([str(SPEC), *folders, "--noconfirm", "--clean", "--log-level=WARN"])
    app = flags.into / "Balancer"
    size = _bytes_in(app)
    print(f"{app} holds {size / 1e6:.0f} MB.")
    if sys.platform == "win32":
        (work / "setup.nsi").write_text(_setup_script(size), "utf-8")
    if nsis:
        subprocess.run([nsis, "-V2", "-INPUTCHARSET", "UTF8", work / "setup.nsi"], check=True)


def _bytes_in(folder: Path) -> int:
    """A file with two names counts once."""
    files = [path.lstat() for path in folder.rglob("*") if path.is_file()]
    return sum({file.st_ino: file.st_size for file in files}.values())


def _setup_script(size: int) -> str:
    text = (HERE / "setup.nsi.jinja").read_text("utf-8")
    template = jinja2.Template(text, undefined=jinja2.StrictUndefined)
    return template.render(version=__version__, endings=table_endings(), kilobytes=size // 1024)


def _find_nsis() -> str:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    return (
        shutil.which("makensis")
        or shutil.which("makensis", path=usual)
        or sys.exit("NSIS, which makes the installer, is missing. Install it: winget install NSIS.NSIS")
    )


if __name__ == "__main__":
    main()
