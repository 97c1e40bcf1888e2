"""When to trust a prediction and its explanation: detectors, an attack, robustness, an audit."""

from lecturekit.trust.auditing import audit
from lecturekit.trust.dbscan import DBSCAN
from lecturekit.trust.omega import omega_hat, omega_hat_all
from lecturekit.trust.ood_classifier import OODClassifier
from lecturekit.trust.vae import VAEDetector

__all__ = ["DBSCAN", "OODClassifier", "VAEDetector", "audit", "omega_hat", "omega_hat_all"]
