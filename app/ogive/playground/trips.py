"""Made-up trips to work: skewed, in groups that differ, with one column that predicts another."""

from functools import cache

import numpy as np

_TRIPS_PER_MODE = 200
# The median distance in km, minutes per km, and minutes spent waiting or parking.
_MODES = {"bike": (3.2, 3.6, 2), "car": (11.0, 1.5, 6), "train": (24.0, 1.1, 19)}


@cache
def trips_csv() -> str:
    random = np.random.default_rng(0)
    lines = ["km,minutes,stops,mode,weather,late,day"]
    for mode, (median_km, pace, wait) in _MODES.items():
        for km in median_km * random.lognormal(0, 0.35, _TRIPS_PER_MODE):
            is_wet = random.random() < 0.3
            minutes = (wait + pace * km) * random.lognormal(0.1 * is_wet, 0.1)
            stops = random.poisson(minutes / 10)
            is_late = random.random() < 0.05 + minutes / 200 + 0.15 * is_wet
            day = np.datetime64("2026-01-05") + 7 * random.integers(12) + random.integers(5)
            weather, late = "rain" if is_wet else "dry", str(is_late).lower()
            lines.append(f"{km:.1f},{minutes:.1f},{stops},{mode},{weather},{late},{day}")
    return "\n".join(lines) + "\n"
