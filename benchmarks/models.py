"""Models on a million stored rows: Ogive over HTTP against statsmodels and lme4 on loaded data.

python -m benchmarks.models [--lme4]

lme4 needs R, and takes a minute and a half, so it runs only when asked. Its figure is CPU time.
"""

import io
import subprocess
import sys
import tempfile
from statistics import median

import numpy as np
import orjson
import polars as pl
import statsmodels.api as sm

from benchmarks.harness import ogive, race, timed
from benchmarks.tables import print_header, print_row

ROWS, GROUPS = 1_000_000, 10_000
PREDICTORS = [f"x{k}" for k in range(10)]

_LME4 = """
d <- as.data.frame(matrix(readBin("{path}", "double", 3 * {rows}), ncol = 3))
names(d) <- c("y", "x0", "g"); d$g <- factor(d$g); invisible(loadNamespace("lme4"))
seconds <- sum(system.time(m <- lme4::lmer({formula}, d))[1:2])
cat(sprintf("%.12g", c(seconds, coef(summary(m))[2, 1:2])))
"""


def model_table():
    rng = np.random.default_rng(0)
    x, g = rng.normal(size=(10, ROWS)), rng.integers(0, GROUPS, ROWS)
    own = rng.normal(size=(2, GROUPS))[:, g]
    return pl.DataFrame(
        dict(zip(PREDICTORS, x, strict=True))
        | {
            "yes": (np.linspace(-0.5, 0.5, 10) @ x - 1 + rng.logistic(size=ROWS) > 0) * 1,
            "y": own[0] + (1 + own[1] / 2) * x[0] + rng.normal(size=ROWS),
            "g": g,
        }
    )


def in_statsmodels(frame):
    """The median seconds of five fits, and the first slope with its error."""
    y, x = frame["yes"].to_numpy(), sm.add_constant(frame[PREDICTORS].to_numpy())
    runs = [timed(lambda: sm.Logit(y, x).fit(disp=False)) for _ in range(5)]
    fit = runs[-1][1]
    return median(seconds for seconds, _ in runs), fit.params[1], fit.bse[1]


def in_lme4(frame, formula):
    with tempfile.NamedTemporaryFile() as file:
        frame["y", "x0", "g"].to_numpy().T.astype(float).tofile(file.name)
        script = _LME4.format(path=file.name, rows=ROWS, formula=formula)
        done = subprocess.run(["Rscript", "-"], input=script, capture_output=True, text=True)
    done.check_returncode()
    return [float(word) for word in done.stdout.split()]


def main():
    frame, file = model_table(), io.BytesIO()
    frame.write_parquet(file, compression="uncompressed")

    def lme4(formula):
        return (lambda: in_lme4(frame, formula)) if "--lme4" in sys.argv else None

    mixed = "y=y&x=x0&random=g"
    jobs = {
        "logistic, 10 predictors": (
            "y=yes&family=binomial&" + "&".join(f"x={name}" for name in PREDICTORS),
            lambda: in_statsmodels(frame),
        ),
        "random intercepts": (mixed, lme4("y ~ x0 + (1 | g)")),
        "random slopes": (f"{mixed}&random_slopes=x0", lme4("y ~ x0 + (x0 | g)")),
    }
    with ogive() as ours:
        path = f"/v1/regression?dataset={ours.store(file.getvalue())}"
        print_header(f"{ROWS:,} rows, ms", "Ogive", "peer", "× peer")
        for name, (options, peer) in jobs.items():
            request = ours.request(f"{path}&{options}")
            (own,) = race(request)
            if peer is None:
                print_row(name, own, "", "")
                continue
            seconds, *expected = peer()
            slope = orjson.loads(request.send()[1])["series"][0]["coefficients"][1]
            np.testing.assert_allclose([slope["estimate"], slope["std_error"]], expected, 1e-3)
            print_row(name, own, 1000 * seconds, 1000 * seconds / own)


if __name__ == "__main__":
    main()
