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
