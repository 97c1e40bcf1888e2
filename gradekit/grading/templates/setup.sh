#!/usr/bin/env bash
# Gradescope runs this once, to build its image. Its own Python may be older than lecturekit needs.
set -euo pipefail
cd "$(dirname "$0")"
if ! python3 -m pip --version; then
    apt-get update
    apt-get install -y python3-pip
fi
python3 -m pip install --target tools uv
# Students' code may run as another user, who cannot read a Python in root's home folder.
export UV_PYTHON_INSTALL_DIR="$PWD/python"
tools/bin/uv venv --python {{ python }} venv
tools/bin/uv pip install --compile-bytecode --python venv/bin/python -r requirements.txt
venv/bin/python -c "import matplotlib.pyplot, gradekit.grading.gradescope"

