"""Mark many submissions at once, and skip those whose marks are known."""

import sys
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice

from joblib import cpu_count
from tqdm import tqdm

from lecturekit.grading.results.grades import Marks
from lecturekit.grading.results.store import Store, digest
from lecturekit.grading.sandbox.starting import FreshWorkers
from lecturekit.grading.submissions.choosing import Choice, choose
from lecturekit.grading.submissions.owners import Submission
from lecturekit.grading.versions import Versions


@dataclass
class Marked:
    student: str
    choice: Choice | None  # None if nothing was handed in
    marks: Marks = field(default_factory=Marks)
    new_key: str = ""  # under which to keep marks that were made just now


def mark_all(
    submissions: Sequence[Submission],
    versions: Versions,
    workers: FreshWorkers,
    store: Store,
    jobs: int | None,
) -> Generator[Marked, None, None]:
    """Marks as they come in. Only this thread stores them, so an interrupted one is never kept."""
    exams = [versions.today, *versions.earlier]
    fingerprints = {exam.path: exams[0].fingerprint() + exam.fingerprint() for exam in exams}

    def one(submission: Submission) -> Marked:
        choice = choose(submission.entries, versions.today) if submission.entries else None
        if not choice or not choice.document:
            return Marked(submission.student, choice)
        version = versions.of(choice.document)
        basis = fingerprints[version.exam.path], sorted(version.doubts), workers.confinement
        key = digest(repr((basis, choice.document)).encode())
        if known := store.marks(submission.student, key):
            return Marked(submission.student, choice, known)
        return Marked(submission.student, choice, versions.mark(choice.document, workers), key)

    finished = _in_parallel(one, submissions, jobs or cpu_count(), workers.stop)
    pause = 0.1 if sys.stderr.isatty() else 10  # a log needs few lines
    with closing(finished), tqdm(total=len(submissions), unit="student", mininterval=pause) as bar:
        for marked in finished:
            if marked.new_key and not marked.marks.lost:
                store.keep(marked.student, marked.new_key, marked.marks)
            yield marked
            bar.update()


def _in_parallel(
    work: Callable[[Submission], Marked],
    items: Sequence[Submission],
    jobs: int,
    stop: Callable[[], None],
) -> Generator[Marked, None, None]:
    """Only `jobs` items are under way at a time, which keeps memory flat."""
    waiting = iter(items)
    with ThreadPoolExecutor(jobs) as pool:
        try:
            running = {pool.submit(work, item) for item in islice(waiting, jobs)}
            while running:  # with no timeout, Windows would not hear Ctrl-C
                done, running = wait(running, timeout=0.5, return_when=FIRST_COMPLETED)
                running |= {pool.submit(work, item) for item in islice(waiting, len(done))}
                yield from (future.result() for future in done)
        except KeyboardInterrupt:
            print("\nStopped. The same command resumes from here.", file=sys.stderr)
            raise
        finally:
            stop()
