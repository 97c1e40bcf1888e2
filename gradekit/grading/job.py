"""What `lecturekit grade` was asked to do."""

import codecs
from dataclasses import dataclass
from pathlib import Path

from gradekit.errors import SheetError
from gradekit.grading.sandbox import confining


@dataclass(frozen=True)
class Job:
    """The arguments and options of `lecturekit grade`."""

    solution: Path
    submissions: Path
    out: Path
    gradebook: Path | None = None
    column: str | None = None
    roster: Path | None = None
    encoding: str | None = None  # of class lists and overrides that are not Unicode
    seed: int | None = None
    seconds: float | None = None
    jobs: int | None = None
    unconfined: bool = False

    @property
    def lists(self) -> list[Path]:
        return [path for path in (self.gradebook, self.roster) if path]

    @property
    def command(self) -> list[str]:
        """The command that grades again. It lacks --out, whose folder keeps the seed and limit."""
        words = ["lecturekit", "grade", self.solution.resolve(), self.submissions.resolve()]
        for name in "gradebook", "column", "roster", "encoding":
            if value := getattr(self, name):
                words += [f"--{name}", value.resolve() if isinstance(value, Path) else value]
        if self.unconfined:
            words.append("--unconfined")
        return [*map(str, words)]


def refuse_bad_options(job: Job) -> None:
    if not job.unconfined and (obstacle := confining.obstacle()):
        raise SheetError(
            f"Students' code cannot be confined here: {obstacle}. Grade on Linux, or add "
            "--unconfined to run their code with all your rights to files and the network."
        )
    if job.column and not job.gradebook:
        raise SheetError("--column names a column of the --gradebook, and none is given.")
    for name, value in ("--seconds", job.seconds), ("--jobs", job.jobs):
        if value is not None and not 0 < value < 10_000:
            raise SheetError(f"{name} must be above 0 and below 10,000.")
    try:
        codecs.lookup(job.encoding or "utf-8")
    except LookupError:
        raise SheetError(f"--encoding must be one such as cp1250, not {job.encoding!r}.") from None
    out, ours = job.out.resolve(), ("gradebook", "grades", "review", "upload")
    if out == job.submissions.resolve() or out.is_file():
        raise SheetError(f"--out needs a folder of its own, not {job.out}.")
    for given in job.lists:
        if given.resolve().parent == out and given.stem.lower() in ours:
            raise SheetError(f"{given} would be overwritten. Rename it, or keep it elsewhere.")
