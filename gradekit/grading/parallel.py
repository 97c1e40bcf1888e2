"""Work on many submissions at once, with a progress bar."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from itertools import islice

from joblib import cpu_count
from tqdm import tqdm

from gradekit.grading.submissions.owners import Submission


def in_parallel(
    work: Callable[[Submission], None],
    submissions: Sequence[Submission],
    jobs: int | None,
    stop: Callable[[], None],
) -> None:
    """Call `work` on `jobs` submissions at a time. `stop` ends those that are under way."""
    waiting, jobs = iter(submissions), jobs or cpu_count()
    pause = 0.1 if sys.stderr.isatty() else 10  # a log needs few lines
    bar = tqdm(total=len(submissions), unit="student", mininterval=pause)
    with bar, ThreadPoolExecutor(jobs) as pool:
        try:
            running = {pool.submit(work, one) for one in islice(waiting, jobs)}
            while running:  # with no timeout, Windows would not hear Ctrl-C
                done, running = wait(running, timeout=0.5, return_when=FIRST_COMPLETED)
                for future in done:
                    future.result()
                    bar.update()
                running |= {pool.submit(work, one) for one in islice(waiting, len(done))}
        except KeyboardInterrupt:
            print("\nStopped. The same command resumes from here.", file=sys.stderr)
            raise
        finally:
            stop()
