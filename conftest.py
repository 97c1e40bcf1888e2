"""A progress bar appears when a step is slow, which must not decide whether nbval passes."""

import os

import tqdm  # noqa: F401  # it reads its settings now, so only the notebooks' kernels are changed

os.environ["TQDM_DISABLE"] = "1"

collect_ignore = ["lecturekit/presenting.py"]  # it imports Voilà, which `make test` does without
