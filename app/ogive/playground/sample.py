"""Made-up trips to work: skewed, in groups that differ, with one column that predicts another."""

from functools import cache

import numpy as np

_TRIPS_PER_MODE = 200
# The median distance in km, minutes per km, and minutes spent waiting or parking.
_MODES = {"bike": (3.2, 3.6, 2), "car": (11.0, 1.5, 6), "train": (24.0, 1.1, 19)}


@cache
def trips_csv() -> str:
    random = np.random.default_rng(0)
    lines = ["km,minutes,stops,mode,weather,late"]
    for mode, (median_km, pace, wait) in _MODES.items():
        for km in median_km * random.lognormal(0, 0.35, _TRIPS_PER_MODE):
            is_wet = random.random() < 0.3
            minutes = (wait + pace * km) * random.lognormal(0.1 * is_wet, 0.1)
            stops = random.poisson(minutes / 10)
            weather = "rain" if is_wet else "dry"
            late = "yes" if minutes > 1.05 * (wait + pace * km) else "no"
            lines.append(f"{km:.1f},{minutes:.1f},{stops},{mode},{weather},{late}")
    return "\n".join(lines) + "\n"
