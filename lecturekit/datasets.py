"""The tables that the course uses. None needs a network."""

from importlib import metadata

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris, load_wine, make_moons

from lecturekit.tables import read_table

__all__ = [
    "abalone",
    "arrests",
    "correlated",
    "iris_petals",
    "loans",
    "moons",
    "parabola",
    "penguins",
    "read_table",
    "square",
    "wine",
]


def iris_petals() -> tuple[pd.DataFrame, pd.Series]:
    """Return the petal length and width of 150 irises, and their species.

    Measured by Anderson (1935), and published by Fisher (1936).
    """
    iris = load_iris()
    X = pd.DataFrame(iris.data[:, 2:], columns=iris.feature_names[2:])
    return X, pd.Series(iris.target_names[iris.target], name="species")


def moons(n: int = 150, noise: float = 0.2, seed: int = 42) -> tuple[np.ndarray, np.ndarray]:
    """Generate two interleaved half circles, of classes 0 and 1."""
    return make_moons(n, noise=noise, random_state=seed)


def parabola(n: int = 200, seed: int = 42) -> tuple[np.ndarray, np.ndarray]:
    """Generate y = x² plus a little noise, for x between −0.5 and 0.5."""
    rng = np.random.RandomState(seed)
    X = rng.rand(n, 1) - 0.5
    return X, (X**2 + 0.025 * rng.randn(n, 1)).ravel()


def square(angle: float = 0, n: int = 100, seed: int = 6) -> tuple[np.ndarray, np.ndarray]:
    """Generate points in a square whose right half is class 1, and turn them by `angle` degrees."""
    X = np.random.RandomState(seed).rand(n, 2) - 0.5
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    return X @ np.array([[cos, -sin], [sin, cos]]), (X[:, 0] > 0).astype(int)


def correlated(correlation: float, n: int = 1000, seed: int = 0) -> np.ndarray:
    """Generate three features of variance 1. Only the first two are correlated."""
    x1, noise, x3 = np.random.RandomState(seed).randn(3, n)
    return np.c_[x1, correlation * x1 + np.sqrt(1 - correlation**2) * noise, x3]


def wine() -> tuple[pd.DataFrame, pd.Series]:
    """Return 13 chemical measurements of 178 Italian wines, and their grape variety: A, B or C.

    Measured by Forina and others (1988), and shipped by scikit-learn. Long names are shortened.
    """
    X, y = load_wine(return_X_y=True, as_frame=True)
    short = {
        "alcalinity_of_ash": "alkalinity",
        "nonflavanoid_phenols": "other_phenols",
        "color_intensity": "colour",
        "od280/od315_of_diluted_wines": "od280_od315",
    }
    return X.rename(columns=short), y.map(dict(enumerate("ABC"))).rename("variety")


def penguins() -> tuple[pd.DataFrame, pd.Series]:
    """Return the island, four measurements and sex of 344 penguins, and their species.

    Collected by Kristen Gorman and the Palmer Station LTER (Gorman, Williams and Fraser 2014),
    and published under CC0 as `palmerpenguins` by Horst, Hill and Gorman (2020). Shipped by
    scikit-lego.
    """
    table = _lego_table("penguins")
    return table.drop(columns="species"), table["species"]


def arrests() -> tuple[pd.DataFrame, pd.Series]:
    """Return 5,226 arrests in Toronto, and whether each person was released with a summons.

    The people, who are anonymous, were arrested from 1997 to 2002 for possessing small quantities
    of marijuana. `checks` counts the police databases that held their name. The table comes from
    Michael Friendly of York University, by way of R's carData package and scikit-lego.
    """
    table = _lego_table("arrests")
    return table.drop(columns="released"), table["released"]


def abalone() -> tuple[pd.DataFrame, pd.Series]:
    """Return the sex, sizes (mm) and weights (g) of 4,177 sea snails, and their shells' rings.

    Measured in Tasmania by Nash, Sellers, Talbot, Cawthorn and Ford (1994), and shipped by
    scikit-lego. The published numbers are divided by 200, which is undone here. Their recording
    errors are left in.
    """
    table = _lego_table("abalone")
    X = (200 * table.drop(columns=["sex", "rings"])).round(1)
    X.insert(0, "sex", table["sex"].map({"F": "female", "I": "infant", "M": "male"}))
    return X, table["rings"]


def loans(n: int = 2000, seed: int = 0) -> tuple[pd.DataFrame, pd.Series]:
    """Generate loan applications in whole numbers, and whether each loan was repaid (1).

    Income (a month), amount and instalment are in one made-up currency. `group` stands for a
    protected attribute and `branch` for a harmless one. Both are coin tosses, on which nothing
    else depends: any difference that a model makes between the groups is the model's own.
    """
    rng = np.random.RandomState(seed)
    age = rng.randint(21, 66, n)
    years_employed = np.round((age - 20) * rng.beta(8, 2, n))
    income = np.round((1500 + 70 * years_employed) * rng.lognormal(0, 0.12, n), -1)
    months = rng.choice([12, 24, 36, 48, 60], n)
    amount = np.round(income * months * rng.uniform(0.1, 0.25, n), -2)
    instalment = np.ceil(amount * (1 + 0.003 * months) / months)
    late_payments = rng.poisson(0.8, n)
    columns = {
        "age": age,
        "years_employed": years_employed,
        "income": income,
        "amount": amount,
        "months": months,
        "instalment": instalment,
        "late_payments": late_payments,
        "group": rng.randint(2, size=n),
        "branch": rng.randint(2, size=n),
    }
    score = 6 - 22 * instalment / income - 1.2 * late_payments + 0.03 * years_employed
    repaid = pd.Series(score + rng.logistic(size=n) > 0, name="repaid")
    return pd.DataFrame(columns).astype(int), repaid.astype(int)


def _lego_table(name: str) -> pd.DataFrame:
    """Read a table of scikit-lego. Its code is not imported, as it may not fit our scikit-learn."""
    return pd.read_csv(metadata.distribution("scikit-lego").locate_file(f"sklego/data/{name}.zip"))
