"""How much time and room a student's code gets."""

from dataclasses import dataclass

from lecturekit.sheets.attempts import SECONDS

MB = 2**20
MEMORY = 1024 * MB  # on top of the loaded libraries
SCRATCH = 64 * MB  # in files
MESSAGE = 8 * MB  # from a worker to the grader


@dataclass(frozen=True)
class Limits:
    """Every time limit is a multiple of the one for a call, which the self-check has too."""

    call: float = SECONDS

    @property
    def glance(self) -> float:
        """For a top-level statement at first."""
        return self.call / 5

    @property
    def patient(self) -> float:
        """For a top-level statement that an answer needs."""
        return self.call * 6

    @property
    def submission(self) -> float:
        return self.call * 60


@dataclass
class Allowance:
    """Seconds in which code computes or sleeps. Waiting for a turn on a busy machine is free."""

    seconds: float
    spent: float = 0

    @property
    def used_up(self) -> bool:
        return self.spent > self.seconds

    @property
    def complaint(self) -> str:
        return f"did not finish in {round(self.seconds, 1):g} s"
