"""How much time and room a student's code gets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gradekit.sheets.call_answer import SECONDS
from gradekit.sheets.questions import Question

MB = 2**20
SCRATCH = 64 * MB  # in files
MESSAGE = 32 * MB  # from a worker to the grader


@dataclass(frozen=True)
class Limits:
    """The limits on a student's code. Each time limit is a multiple of that for one call."""

    call: float = SECONDS
    memory: int = 1024 * MB  # of a worker, on top of the loaded libraries
    whole: float = 60  # the calls' worth of time that a submission gets
    solution: float = 0  # the seconds that the solution takes, where it is slow

    def fitted(self, questions: Sequence[Question]) -> "Limits":
        """Return these limits with more time, if the solution itself is slow."""
        calls = sum(question.call_seconds * len(question.cases) for question in questions)
        cells = max((question.cell_seconds for question in questions), default=0)
        return replace(self, solution=cells + calls)

    @property
    def short_statement(self) -> float:
        """The seconds for a top-level statement that no answer seems to need."""
        return self.call / 5

    @property
    def long_statement(self) -> float:
        """The seconds for a top-level statement that an answer needs."""
        return self.call * 6 + self.solution * 3

    @property
    def submission(self) -> float:
        return self.call * self.whole + self.solution * 12


@dataclass
class Allowance:
    """A time limit and the seconds used so far. Waiting for a busy processor does not count."""

    seconds: float
    spent: float = 0

    @property
    def used_up(self) -> bool:
        return self.spent > self.seconds

    @property
    def complaint(self) -> str:
        return f"did not finish in {round(self.seconds, 1):g} s"
