"""Small tables with a known answer. Planted anomalies are the last rows."""

import numpy as np
import pandas as pd

MACHINE = {"heat": (60, 4), "load": (12, 1), "noise": (3, 0.3), "speed": (200, 15)}


def machine(rng, rows):
    columns = {name: rng.normal(*scale, rows).round(2) for name, scale in MACHINE.items()}
    return pd.DataFrame(columns)


def checked(frame, rng, planted):
    """About a third of the normal rows are marked ok."""
    ok = (rng.random(len(frame)) < 0.33) & (np.arange(len(frame)) < len(frame) - planted)
    return frame.assign(checked=np.where(ok, "ok", None))


def small_wide(rng):
    frame = pd.DataFrame(rng.normal(50, 5, (200, 12)).round(1)).add_prefix("m")
    frame.loc[196:, "m0"] = 90, 88, 12, 10
    return checked(frame, rng, 4)


def repeats(rng):
    frame = checked(machine(rng, 400), rng, 4)
    frame.loc[396:, "heat"] = 28, 24, 92, 96
    return pd.concat([frame[:120], frame], ignore_index=True)


def ordinary_frauds(rng):
    frame = checked(machine(rng, 600), rng, 8)
    frame.loc[592:, "checked"] = "fraud"
    return frame


def wrong_labels(rng):
    frame = checked(machine(rng, 600), rng, 30)
    frame.loc[570:, list(MACHINE)] += [4 * spread for _, spread in MACHINE.values()]
    frame.loc[570:578, "checked"] = "ok"
    return frame


def category_pair(rng):
    team = rng.integers(5, size=500)
    system = np.r_[team[:496], (team[496:] + np.arange(1, 5)) % 5]
    codes = {"team": team, "system": system}
    codes |= {name: rng.integers(4, size=500) for name in ("shift", "site")}
    frame = pd.DataFrame({name: [f"{name} {code}" for code in own] for name, own in codes.items()})
    return checked(frame, rng, 4)


def between_modes(rng):
    latency = np.r_[rng.choice([20, 80], 396) + rng.normal(0, 2, 396), 44, 48, 52, 56]
    frame = pd.DataFrame({"latency": latency.round(2), "size": rng.normal(100, 10, 400).round(1)})
    return checked(frame, rng, 4)


def filler_values(rng):
    frame = checked(machine(rng, 400), rng, 4)
    frame.loc[:11, "heat"], frame.loc[396:, "heat"] = -999, [92, 94, 96, 98]
    return frame


def blank_cells(rng):
    """Four measures of one size. The first 16 rows lack one, and are the largest and smallest."""
    size = rng.normal(50, 10, 400)
    size[:16] = np.resize([35, 65], 16)
    frame = pd.DataFrame((size[:, None] + rng.normal(0, 1, (400, 4))).round(2)).add_prefix("m")
    for row in range(16):
        frame.iloc[row, row % 4] = np.nan
    frame.loc[395:, "m0"] += 18
    return frame


def mostly_blank(rng):
    return machine(rng, 300).assign(alarm=[None] * 297 + ["overheat"] * 3)


def not_an_id(rng):
    prices = np.r_[rng.normal(50_000, 9000, 299).round(), 900_000]
    return machine(rng, 300).assign(**{"Price index": prices})


def broken_copy(rng):
    invoiced = rng.normal(100, 10, 300).round(2)
    frame = pd.DataFrame({"invoiced": invoiced, "days": rng.poisson(30, 300), "paid": invoiced})
    frame.loc[299, ["invoiced", "paid"]] = 100, 100.1
    return checked(frame, rng, 1)


def payments(rng):
    """Thirty vendors with their own usual amounts; the last four are 100 times their vendor's."""
    usual, vendor = np.geomspace(4, 900, 30), np.r_[rng.integers(30, size=896), 0, 1, 2, 3]
    amount = usual[vendor] * rng.lognormal(0, 0.25, 900) * np.r_[np.ones(896), np.full(4, 100)]
    shares = 1 / np.arange(1, 27)
    columns = {
        "card": rng.choice(rng.integers(7_100_000, 7_200_000, 40), 900),
        "vendor": [f"Vendor {number}" for number in vendor],
        "region": rng.choice([f"R{number}" for number in range(26)], 900, p=shares / shares.sum()),
        "place": rng.choice(rng.integers(10_000, 99_999, 30), 900),
    }
    return pd.DataFrame(columns).assign(amount=amount.round(2))


def price_per_product(rng):
    product = np.r_[rng.integers(12, size=396), 0, 1, 2, 3]
    price = np.geomspace(1, 400, 12)[product] * rng.lognormal(0, 0.08, 400)
    price[396:] *= 10
    return pd.DataFrame({"product": [f"item {n}" for n in product], "price": price.round(2)})


def noise_columns(rng):
    numbers = pd.DataFrame(rng.normal(50, 5, (200, 21)).round()).add_prefix("m")
    numbers.loc[196:, "m0"] = 85, 86, 15, 14
    return numbers.join(pd.DataFrame(rng.integers(2, size=(200, 20))).add_prefix("f"))
