"""A small variational autoencoder (Kingma and Welling 2014) as a detector, in plain NumPy."""

from typing import Self

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from lecturekit.progress import blocks
from lecturekit.trust.detector import Detector, check_count, check_positive

BATCH, RATE = 64, 0.01  # rows in a step of training, and Adam's first step size
LEAST_LOG_VARIANCE = -6.0  # without a floor, an exact reconstruction would make the loss −∞
MOST_CATEGORIES = 200


class VAEDetector(Detector):
    """Scores a row by its ELBO, a lower bound on log p(x): minus the `loss` of its network.

    The threshold is set so that the share `contamination` of the training rows falls below it.
    Categories are one-hot encoded, and a missing value is left out of the loss.

    >>> from lecturekit.datasets import iris_petals
    >>> VAEDetector(n_steps=500).fit(iris_petals()[0]).predict([[4.5, 1.4], [3, 2]]).tolist()
    [1, -1]
    """

    def __init__(
        self,
        n_latent: int = 2,
        n_hidden: int = 32,
        n_steps: int = 3000,
        contamination: float = 0.05,
        random_state: int | RandomState | None = 0,
    ) -> None:
        self.n_latent = n_latent
        self.n_hidden = n_hidden
        self.n_steps = n_steps
        self.contamination = contamination
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Train on the rows of X. `loss_curve_` has the mean loss of each step's batch."""
        for name in ("n_latent", "n_hidden", "n_steps"):
            check_count(name, getattr(self, name))
        check_positive("contamination", self.contamination, below=1)
        rng = check_random_state(self.random_state)
        Z = self._learn_columns(X)
        self._levels = {j: self._count_levels(j) for j in np.flatnonzero(~self._numeric).tolist()}
        rows = self._one_hot(Z)
        self.network_ = Network(rows.shape[1], self.n_hidden, self.n_latent, rng)
        self.loss_curve_ = train(self.network_, rows, self.n_steps, rng)
        # Scores average over fixed points with the noise's mean and variance, so they repeat.
        self._noise = np.sqrt(self.n_latent) * np.kron([[1], [-1]], np.eye(self.n_latent))
        self.offset_ = float(np.quantile(self._score(Z), self.contamination))
        return self

    def _score(self, Z: np.ndarray) -> np.ndarray:
        scores = np.empty(len(Z))
        for block in blocks(len(Z), len(self.network_.log_variance) + self.n_hidden):
            rows = self._one_hot(Z[block])
            scores[block] = -np.mean([self.network_.loss(rows, e) for e in self._noise], axis=0)
        return scores

    def _count_levels(self, j: int) -> int:
        seen, name = self._columns.categories.get(j), self._columns.names[j]
        if seen is not None and len(seen) > MOST_CATEGORIES:
            raise ValueError(
                f"Column {name!r} has {len(seen)} categories, and the limit is {MOST_CATEGORIES}. "
                "If it names the rows, drop it."
            )
        return 1 if seen is None else len(seen)

    def _one_hot(self, Z: np.ndarray) -> np.ndarray:
        """Return the numbers, then a 0/1 column for each category and one for new categories."""
        parts = [Z[:, self._numeric]]
        for j, count in self._levels.items():
            codes = Z[:, j, None]
            parts.append(np.where(np.isnan(codes), np.nan, codes == np.arange(-1, count)))
        return np.hstack(parts)


class Network:
    """An encoder from a row to a Gaussian over latent vectors, and a decoder back to a row."""

    def __init__(self, D: int, hidden: int, latent: int, rng: RandomState) -> None:
        self.encoder = Layers(D, hidden, 2 * latent, rng)
        self.decoder = Layers(latent, hidden, D, rng)
        self.log_variance = np.full(D, -2.0)  # of each feature around the decoder's output
        self.weights = [*self.encoder.weights, *self.decoder.weights, self.log_variance]

    def loss(self, X: np.ndarray, noise: np.ndarray) -> np.ndarray:
        """Return each row's negative ELBO: its reconstruction loss plus its KL term."""
        mu, log_s = np.hsplit(self.encoder(np.nan_to_num(X)), 2)  # a missing value goes in as 0
        s, v = np.exp(log_s), np.exp(self.log_variance)
        reconstruction = self.decoder(mu + s * noise)
        errors = (X - reconstruction) ** 2 / v + np.log(2 * np.pi * v)
        reconstruction_loss = np.nansum(errors, axis=1) / 2
        kl_term = np.sum(mu**2 + s**2 - 1 - np.log(s**2), axis=1) / 2
        return reconstruction_loss + kl_term

    def gradients(self, X: np.ndarray, noise: np.ndarray) -> list[np.ndarray]:
        """Return the gradient of the summed loss for each of `weights`, by the chain rule."""
        inputs, known = np.nan_to_num(X), ~np.isnan(X)
        mu, log_s = np.hsplit(self.encoder(inputs), 2)
        s = np.exp(log_s)
        latent = mu + s * noise
        error = known * (self.decoder(latent) - inputs)
        d_output = error / np.exp(self.log_variance)
        d_latent, decoder = self.decoder.backward(latent, d_output)
        d_encoded = np.hstack([d_latent + mu, d_latent * s * noise + s**2 - 1])
        _, encoder = self.encoder.backward(inputs, d_encoded)
        return [*encoder, *decoder, np.sum(known - error * d_output, axis=0) / 2]


class Layers:
    """A network with one hidden layer: x ↦ tanh(x W + b) V + c."""

    def __init__(self, inputs: int, hidden: int, outputs: int, rng: RandomState) -> None:
        W = rng.standard_normal((inputs, hidden)) / np.sqrt(inputs)
        V = rng.standard_normal((hidden, outputs)) / hidden
        self.weights = [W, rng.standard_normal(hidden), V, np.zeros(outputs)]

    def __call__(self, X: np.ndarray) -> np.ndarray:
        W, b, V, c = self.weights
        return np.tanh(X @ W + b) @ V + c

    def backward(self, X: np.ndarray, d_out: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        """Turn the loss's gradient for the outputs into its gradients for inputs and weights."""
        W, b, V, _ = self.weights
        hidden = np.tanh(X @ W + b)
        d_sum = d_out @ V.T * (1 - hidden**2)
        return d_sum @ W.T, [X.T @ d_sum, d_sum.sum(axis=0), hidden.T @ d_out, d_out.sum(axis=0)]


def train(network: Network, X: np.ndarray, steps: int, rng: RandomState) -> np.ndarray:
    """Train with Adam (Kingma and Ba 2015) on random batches, with a step size that falls to 0."""
    slopes, squares = ([np.zeros_like(w) for w in network.weights] for _ in range(2))
    latent, curve = len(network.decoder.weights[0]), np.empty(steps)
    for t in range(1, steps + 1):
        batch, noise = X[rng.randint(len(X), size=BATCH)], rng.standard_normal((BATCH, latent))
        curve[t - 1] = network.loss(batch, noise).mean()
        rate = RATE * (1 - (t - 1) / steps) * np.sqrt(1 - 0.999**t) / (1 - 0.9**t)
        gradients = network.gradients(batch, noise)
        for w, g, slope, square in zip(network.weights, gradients, slopes, squares, strict=True):
            slope += 0.1 * (g - slope)
            square += 0.001 * (g**2 - square)
            w -= rate * slope / (np.sqrt(square) + 1e-8)
        network.log_variance.clip(LEAST_LOG_VARIANCE, None, out=network.log_variance)
    return curve
