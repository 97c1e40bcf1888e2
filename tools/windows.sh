#!/usr/bin/env bash
# Run pytest with these arguments in the Windows build of Python, under Wine.
# Needs Debian's wine64, micromamba and uv. The first run installs into build/windows.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
home=$root/build/windows
checkout="$home/Zoé's course"
wine=$(command -v wine64 || echo /usr/lib/wine/wine64)
wineserver=$(dirname "$wine")/wineserver
export WINEPREFIX=$home/wine WINEDEBUG=-all LC_ALL=C.UTF-8  # so Windows is in English, with CP1252
export WINEDLLOVERRIDES="mscoree=;mshtml=;winedbg.exe=d;ucrtbase=n,b"
export WINEPATH="Z:$home/python;Z:$home/python/Library/bin;Z:$home/python/Scripts"
unset PYTHONPATH PYTHONDONTWRITEBYTECODE MPLBACKEND DISPLAY

# Under Wine, Python starts only if its output is a pipe.
python() { "$wine" "$home/python/python.exe" "$@" </dev/null 2>&1 | cat; }

install() {
    uv pip install -q --python-platform x86_64-pc-windows-msvc --python-version 3.11 \
        --target "$home/python/Lib/site-packages" "$@"
}

wanted=$(cat "$0" "$root/pyproject.toml" "$root/constraints.txt" | sha256sum)
if [[ $wanted != "$(cat "$home/installed" 2>/dev/null)" ]]; then
    rm -rf "$home"
    micromamba create -q -y -p "$home/python" --platform win-64 -c conda-forge python=3.11
    install -c "$root/constraints.txt" -r "$root/pyproject.toml" --extra test --extra teach pip
    cp -r "$home"/python/Lib/site-packages/{etc,share} "$home/python"  # where Jupyter looks
    install rpds-py==0.18.0  # later versions, like Python 3.12, call functions that Wine 8 lacks
    "$wine" winecfg -v win10 >/dev/null 2>&1
    "$wineserver" --wait
    echo "$wanted" >"$home/installed"
fi

# Check out the working tree as git does on Windows, with CRLF line ends, and install its wheel.
rm -rf "$checkout" "$home/wheel" "$home/index"
GIT_INDEX_FILE=$home/index git -C "$root" read-tree HEAD
GIT_INDEX_FILE=$home/index git -C "$root" add --all
GIT_INDEX_FILE=$home/index git -C "$root" -c core.autocrlf=true checkout-index --all --prefix="$checkout/"
cd "$checkout"
uv build -q --wheel --out-dir "$home/wheel"

# Start Wine's own services first. Otherwise they would keep the pipe above open.
"$wineserver" --persistent >/dev/null 2>&1
trap '"$wineserver" --kill' EXIT
"$wine" wineboot >/dev/null 2>&1
python -m pip --isolated install -q --no-index --no-deps --force-reinstall "Z:$(echo "$home"/wheel/*.whl)"
python -m pytest "$@"
