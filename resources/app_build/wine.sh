#!/usr/bin/env bash
# Windows Python under Debian 12's Wine 8. It needs micromamba and uv, and installs the Debian packages itself.
#   wine.sh build            builds dist/windows/Balancer-Setup.exe
#   wine.sh test [FLAGS]     runs pytest
#   wine.sh python WORDS     runs Windows Python, with Balancer installed
#   wine.sh bare WORDS       runs any Windows program in a second prefix, which has no Python
# Everything is kept in $BALANCER_WINE. Delete that folder to start afresh.
set -euo pipefail
cd "$(dirname "$0")/../.."
lab=${BALANCER_WINE:-${XDG_CACHE_HOME:-$HOME/.cache}/balancer-wine}
export WINEARCH=win64 WINEDEBUG=-all LANG=C.UTF-8
# No offers to install .NET or Gecko, no entries in Linux's menu, and no debugger that waits after a crash.
# Microsoft's C runtime goes before Wine's, which lacks functions that numpy calls.
export WINEDLLOVERRIDES="mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=d;ucrtbase,concrt140,msvcp140,msvcp140_1,msvcp140_2,vcomp140,vcruntime140,vcruntime140_1=n,b"
export BALANCER_IGNORE_DESKTOP=1 # Wine 8 aborts when Qt asks for the accent colour.
unset PYTHONDONTWRITEBYTECODE QT_QPA_PLATFORM

as_windows_path() { echo "Z:${1//\//\\}"; }

# Python cannot start under Wine with its output sent to a file, so that goes through a pipe.
run() {
    local screen=()
    [ -n "${DISPLAY:-}" ] || screen=(xvfb-run -a)
    "${screen[@]}" wine "$@" </dev/null 2>&1 | cat
}

get_python() {
    [ ! -e "$lab/python/ready" ] || return 0
    micromamba create -q -y -p "$lab/python" --always-copy --platform win-64 -c conda-forge python=3.12
    rm -rf "$lab/python/lib"       # An empty twin of Lib, which Wine would find first.
    rm "$lab/python/DLLs/_wmi.pyd" # Wine 8 aborts on its queries, and `platform` does without it.
    # It aborts on this function too, and `shutil` does without it.
    sed -i 's/hasattr(_winapi, "CopyFile2")/False/' "$lab/python/Lib/shutil.py"
    touch "$lab/python/ready"
}

# A prefix, with the parts of Windows 10 that Wine 8 lacks.
use_prefix() {
    export WINEPREFIX=$lab/$1
    local windows=$WINEPREFIX/drive_c/windows
    [ ! -e "$WINEPREFIX/ready" ] || return 0
    DISPLAY='' wine winecfg -v win10 >/dev/null 2>&1
    wineserver --wait
    cp "$lab/python/ucrtbase.dll" "$windows/system32"
    cp /usr/share/fonts/truetype/dejavu/DejaVuSans*.ttf "$windows/Fonts"
    # Libraries written in Rust take their random numbers from ProcessPrng.
    printf '%s\n' "LIBRARY bcryptprimitives.dll" EXPORTS "ProcessPrng = advapi32.SystemFunction036" >"$lab/random.def"
    ld -m i386pep --shared -e 0 -o "$windows/system32/bcryptprimitives.dll" "$lab/random.def"
    touch "$WINEPREFIX/ready"
}

install_balancer() {
    uv build -q --wheel --clear -o "$lab/wheel"
    # From 6.9 on, Qt needs the ICU library of Windows, which Wine 8 lacks.
    uv pip install -q --target "$lab/python/Lib/site-packages" --python-platform windows --python-version 3.12 \
        --reinstall-package balancer-gui "$(echo "$lab"/wheel/*.whl)[test,app]" "PySide6-Essentials==6.8.3"
}

python() {
    use_prefix prefix
    install_balancer
    WINEPATH="$(as_windows_path "$lab/python");$(as_windows_path "$lab/python/Library/bin")" run "$lab/python/python.exe" "$@"
}

case ${1:-} in
build | test | python | bare) ;;
*) sed -n '2,7s/^# //p' resources/app_build/wine.sh >&2 && exit 2 ;;
esac
for tool in micromamba uv; do
    command -v $tool >/dev/null || { echo "Install $tool first: it fetches the Windows programs." >&2 && exit 1; }
done
.ci/install-packages wine wine64 nsis binutils xvfb xauth fonts-dejavu-core
mkdir -p "$lab"
get_python

case $1 in
build)
    python -m resources.app_build.build --into dist/windows --script-only
    makensis -V2 -INPUTCHARSET UTF8 -DTARGET=amd64-unicode dist/windows/work/setup.nsi # This Wine runs no 32-bit program.
    ;;
test) # docs/building.md says why Wine fails these.
    python -m pytest --deselect tests/view_data/test_overview.py::test_awkward_columns_have_profiles \
        --deselect 'tests/cli/test_several_files.py::test_a_day_starts_in_the_columns_own_time_zone[False]' \
        --deselect 'tests/plugins/preparers/test_combining.py::test_summaries_agree_with_pandas[zoned' \
        --deselect tests/engine/output/test_applying.py::test_a_fitted_recipe_runs_on_a_dask_cluster "${@:2}"
    ;;
python) python "${@:2}" ;;
bare) use_prefix bare-prefix && run "${@:2}" ;;
esac
