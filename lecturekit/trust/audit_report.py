"""An audit's result, as attributes, as plain text and as a web page."""

import textwrap
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from lecturekit.explain.explanation import rounded
from lecturekit.explain.lime import LimeExplanation
from lecturekit.explain.shapley import ShapleyExplanation
from lecturekit.trust import audit_findings as findings
from lecturekit.trust.audit_explainers import Method
from lecturekit.trust.audit_findings import UNKNOWN, WARNING, Finding, listed
from lecturekit.trust.audit_row import RowCheck

TEMPLATES = Environment(
    loader=PackageLoader("lecturekit.trust"), autoescape=True, undefined=StrictUndefined
)
LIMITS = (
    "The thresholds are rules of thumb. No figure here says whether the prediction is right, "
    "whether the model is fair, or what would happen if a feature were changed in the world."
)
CHECKS = {  # of the explanation, in order, each with the fault that it finds
    "support": "rests mostly on queries far from the data",
    "repetition": "does not repeat",
    "fidelity": "is a poor copy of the model",
    "robustness": "changes unusually fast between similar rows",
}


@dataclass(frozen=True, repr=False, eq=False)
class Report(RowCheck):
    """What `audit` measured. `n_samples` is what the explanation needed, or else the limit."""

    method: type[Method]
    explanation: LimeExplanation | ShapleyExplanation
    queries_in_distribution: float
    variation: float
    n_samples: int
    omega: float
    other_omegas: np.ndarray
    other_fidelities: np.ndarray

    @property
    def prediction(self) -> float:
        return self.explanation.prediction

    @property
    def fidelity(self) -> float:
        return self.explanation.fidelity

    @property
    def findings(self) -> list[Finding]:
        """The five checks: one of the prediction, and then four of its explanation."""
        return [
            findings.on_row(self, self.explanation.row),
            findings.on_queries(self.queries_in_distribution, self.method),
            findings.on_repeats(self.variation, self.n_samples),
            findings.on_fit(self.fidelity, self.other_fidelities, self.method),
            findings.on_robustness(self.omega, self.other_omegas),
        ]

    @property
    def headline(self) -> str:
        statuses = [finding.status for finding in self.findings]
        count, unknown = statuses.count(WARNING), statuses.count(UNKNOWN)
        warnings = f"{count or 'no'} warning{'' if count == 1 else 's'}"
        rest = f", {unknown} not measured" if unknown else ""
        return f"Audit of the prediction {rounded(self.prediction)}: {warnings}{rest}"

    @property
    def on_prediction(self) -> str:
        """One sentence on whether the data gives a reason to doubt the prediction."""
        prediction = f"the prediction {rounded(self.prediction)}"
        if self.in_distribution:
            return f"No reason was found to doubt {prediction}: the data has rows like this one."
        return f"Doubt {prediction}: {findings.fault_of_row(self, self.explanation.row)}."

    @property
    def on_explanation(self) -> str:
        """One sentence on whether there is a reason to doubt the explanation."""
        statuses = dict(zip(CHECKS, (found.status for found in self.findings[1:]), strict=True))
        if faults := [CHECKS[check] for check in CHECKS if statuses[check] == WARNING]:
            return f"Doubt the explanation: it {listed(faults)}."
        if unknown := [check for check in CHECKS if statuses[check] == UNKNOWN]:
            return f"The explanation is only partly checked: {listed(unknown)} went unmeasured."
        return "No reason was found to doubt the explanation: it passed all four checks."

    def save(self, path: str | PathLike[str]) -> None:
        """Write the report as one HTML page, which needs no other file and runs no script."""
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"A report is a web page, so its name must end in .html: {path}")
        Path(path).write_text(self._render("page.html"), encoding="utf-8")

    def __repr__(self) -> str:
        lines = [_wrap(self.on_prediction), _wrap(self.on_explanation), ""]
        lines += [repr(self.explanation), ""]
        for question, figure, status, reading in self.findings:
            lines += [f"{f'[{status}]':<15}{question:<31}{figure}", _wrap(reading, " " * 15)]
        return "\n".join([*lines, "", _wrap(LIMITS)])

    def _repr_html_(self) -> str:
        return self._render("report.html")

    def _render(self, name: str) -> str:
        effects = self.explanation._effects()
        return TEMPLATES.get_template(name).render(report=self, effects=effects, limits=LIMITS)


def _wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(text, 96, initial_indent=indent, subsequent_indent=indent)
