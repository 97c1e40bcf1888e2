"""An audit's result, as attributes, as plain text and as a web page."""

import textwrap
from collections.abc import Hashable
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
    "The checks are only a rough guide. This report does not say whether the prediction is right, "
    "whether the model is fair, or whether a feature causes the real outcome."
)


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
    table_name: str | None = None
    target_name: Hashable = None
    class_name: Hashable = None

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
    def subject(self) -> str:
        """What was predicted and from which table, as far as the caller named them."""
        target = "the target" if self.target_name is None else self.target_name
        subject = "the prediction"
        if self.class_name is not None:
            subject = f"the probability that {target} is {self.class_name}"
        elif self.target_name is not None:
            subject = f"the predicted {target}"
        return subject if self.table_name is None else f"{subject} (table: {self.table_name})"

    @property
    def headline(self) -> str:
        """The report's title: its subject, and the number of warnings."""
        statuses = [finding.status for finding in self.findings]
        count, unknown = statuses.count(WARNING), statuses.count(UNKNOWN)
        warnings = f"{count or 'no'} warning{'' if count == 1 else 's'}"
        rest = f", {unknown} not measured" if unknown else ""
        return f"Audit of {self.subject}: {warnings}{rest}"

    @property
    def on_prediction(self) -> str:
        """One sentence on whether the data gives a reason to doubt the prediction."""
        prediction = f"the prediction {rounded(self.prediction)}"
        if self.in_distribution:
            return f"No reason was found to doubt {prediction}: the training data has similar rows."
        return f"Doubt {prediction}: {findings.fault_of_row(self, self.explanation.row)}."

    @property
    def on_explanation(self) -> str:
        """One sentence on how far the explanation can be used.

        A large ω̂ is no reason to doubt it, because an explanation should change where the model's
        prediction changes quickly. It only means that the explanation does not fit similar rows.
        """
        *statuses, robustness = (finding.status for finding in self.findings[1:])
        score = self.method.score_name
        possible = [
            "uses mostly samples far from the data",
            "is not repeatable",
            f"has low {score}",
        ]
        faults = [possible[i] for i, status in enumerate(statuses) if status == WARNING]
        if faults and robustness == WARNING:
            return f"Doubt the explanation, and do not use it for other rows: it {listed(faults)}."
        if faults:
            return f"Doubt the explanation: it {listed(faults)}."
        if robustness == WARNING:
            return "Use the explanation for this row only: it changes fast between similar rows."
        checks = ["the samples", "repeatability", score, "robustness"]
        unknown = [
            checks[i] for i, status in enumerate([*statuses, robustness]) if status == UNKNOWN
        ]
        if unknown:
            return (
                f"The explanation is only partly checked: {listed(unknown)} could not be measured."
            )
        return "No reason was found to doubt the explanation: it passed all four checks."

    def save(self, path: str | PathLike[str]) -> None:
        """Write the report as one HTML page, which needs no other file and runs no script."""
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"A report is a web page, so its name must end in .html: {path}")
        Path(path).write_text(self._render("page.html"), encoding="utf-8")

    def __repr__(self) -> str:
        lines = [_wrap(self.headline), _wrap(self.on_prediction), _wrap(self.on_explanation), ""]
        lines += [repr(self.explanation), ""]
        for question, result, status, reading in self.findings:
            lines += [f"{f'[{status}]':<15}{question:<37}{result}", _wrap(reading, " " * 15)]
        return "\n".join([*lines, "", _wrap(LIMITS)])

    def _repr_html_(self) -> str:
        return self._render("report.html")

    def _render(self, name: str) -> str:
        effects = self.explanation._effects()
        return TEMPLATES.get_template(name).render(report=self, effects=effects, limits=LIMITS)


def _wrap(text: str, indent: str = "") -> str:
    return textwrap.fill(text, 96, initial_indent=indent, subsequent_indent=indent)
