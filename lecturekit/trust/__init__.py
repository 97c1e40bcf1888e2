"""When to trust a prediction and its explanation.

`textbook.py` has DBSCAN and ω̂ in the form to read first. The out-of-distribution detectors are in
`dbscan.py`, `ood_classifier.py` and `vae.py`, and ω̂ is in `omega.py`. `fooling.py` attacks the
explainers, and `defenses.py` responds. `auditing.py` combines the checks into one report.
"""

from lecturekit.trust.auditing import audit
from lecturekit.trust.dbscan import DBSCAN
from lecturekit.trust.omega import omega_hat, omega_hat_all
from lecturekit.trust.ood_classifier import OODClassifier
from lecturekit.trust.vae import VAEDetector

__all__ = ["DBSCAN", "OODClassifier", "VAEDetector", "audit", "omega_hat", "omega_hat_all"]
