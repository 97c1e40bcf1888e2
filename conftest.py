"""A progress bar appears when a step is slow, which must not decide whether nbval passes."""

import importlib
import os

os.environ.pop("TQDM_DISABLE", None)  # a parallel worker inherits it
importlib.import_module("tqdm")  # it reads its settings now, so only the kernels are changed
os.environ["TQDM_DISABLE"] = "1"

collect_ignore = ["lecturekit/presenting.py"]  # it imports Voilà, which `make test` does without
