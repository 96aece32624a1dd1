"""Write the three made-up tables of docs/guides.md into examples/data."""

from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parent / "data"


def houses(rng, count=400):
    """Prices that rise with area times quality, with text columns, near copies and gaps."""
    premiums = {"Old Town": -15, "Riverside": 25, "St John's": 10, "Westfield": 0}
    area, quality = rng.lognormal(4.9, 0.3, count).round(), rng.integers(2, 11, count)
    lot = (area * rng.lognormal(1.3, 0.5, count)).round()
    table = pd.DataFrame({"id": 5000 + 7 * np.arange(count), "area": area, "quality": quality})
    table["rooms"] = (area / 25 + rng.normal(0, 0.5, count)).round()
    table["lot"] = lot
    table["frontage"] = (np.sqrt(lot) * rng.uniform(0.6, 1.1, count)).round()
    table["built"] = rng.integers(1900, 2020, count)
    table["month_sold"] = rng.integers(1, 13, count)
    table["district"] = rng.choice(list(premiums), count)
    table["garage"] = rng.choice(["attached", "detached", None], count)
    price = 0.2 * area * quality + 25 * np.log(lot) + 0.4 * (table.built - 2020)
    price += table.district.map(premiums) + 12 * table.garage.notna() + rng.normal(0, 15, count)
    table["price"] = (1000 * price).round(-2)
    table.loc[rng.random(count) < 0.15, "frontage"] = np.nan
    table.loc[rng.random(count) < 0.03, "lot"] = np.nan
    return table.astype(dict.fromkeys(["area", "rooms", "lot", "frontage", "price"], "Int64"))


def visits(rng, patients=250):
    """Two to six visits each. A crisis is rare, and follows bilirubin over albumin."""
    who = np.repeat(np.arange(patients), rng.integers(2, 7, patients))

    def level(mean, between, within):
        return rng.normal(mean, between, patients)[who] + rng.normal(0, within, len(who))

    table = pd.DataFrame({"patient": 101 + who, "age": level(58, 11, 0).round().astype(int)})
    table["sex"] = rng.choice(["f", "m"], patients)[who]
    table["bilirubin"] = np.exp(level(0.3, 0.35, 0.15)).round(2)
    table["albumin"] = np.exp(level(1.2, 0.25, 0.1)).round(2)
    table["platelets"] = pd.array(level(240, 60, 20).round(), dtype="Int64")
    table.loc[rng.random(len(who)) < 0.1, "platelets"] = pd.NA
    risk = 8 * np.log(table.bilirubin / table.albumin) + 0.06 * (table.age - 58) + level(1.5, 1, 0)
    return table.assign(crisis=np.where(risk + rng.logistic(size=len(who)) > 0, "yes", "no"))


def spectra(rng, samples=36, replicates=3):
    """Overlapping bands of fat, water and protein, on a baseline that each scan shifts."""
    wavelengths = np.arange(850, 1050, 5)
    bands = np.exp(-(((wavelengths - np.array([[930], [975], [905]])) / [[18], [35], [25]]) ** 2))
    amounts = rng.uniform([2, 45, 10], [45, 75, 22], (samples, 3)).repeat(replicates, axis=0)
    shape = len(amounts), len(wavelengths)
    scans = amounts @ bands / 100 + rng.normal(2.5, 0.05, (shape[0], 1))
    scans = scans * rng.normal(1, 0.01, (shape[0], 1)) + rng.normal(0, 0.004, shape)
    assay = amounts[:, 0] + rng.normal(0, 1, samples).repeat(replicates)
    labels = {
        "Sample": [f"M{1 + row // replicates:02}" for row in range(shape[0])],
        "Replicate": 1 + np.arange(shape[0]) % replicates,
        "Fat": assay.round(1),
    }
    return pd.DataFrame(labels).join(pd.DataFrame(scans.round(4), columns=wavelengths))


if __name__ == "__main__":
    houses(np.random.default_rng(0)).to_csv(FOLDER / "houses.csv", index=False)
    visits(np.random.default_rng(0)).to_csv(FOLDER / "visits.csv", index=False)
    spectra(np.random.default_rng(0)).to_excel(FOLDER / "spectra.xlsx", index=False)
