"""The seven statistics as most services would write them: the library's own function for each."""

import numpy as np
import statsmodels.api as sm
from KDEpy import FFTKDE
from scipy import stats

from benchmarks.peer_statistics import histogram, ranks

__all__ = ["describe", "ecdf", "fit", "histogram", "kde", "qq", "regression"]


def describe(x):
    found = stats.describe(x)._asdict() | {"minmax": np.array([x.min(), x.max()])}
    quantiles = np.quantile(x, [0.05, 0.25, 0.5, 0.75, 0.95])
    return found | {"quantiles": quantiles, "mad": stats.median_abs_deviation(x)}


def ecdf(x):
    steps = stats.ecdf(x).cdf
    kept = ranks(len(steps.quantiles), 512)
    return {"x": steps.quantiles[kept], "p": steps.probabilities[kept]}


def kde(x):
    grid, density = FFTKDE(bw="silverman").fit(x).evaluate(512)
    return {"x": grid, "density": density}


def qq(x):
    (theoretical, sample), line = stats.probplot(x)
    kept = ranks(len(x), 2000)
    return {"theoretical": theoretical[kept], "sample": sample[kept], "line": np.array(line)}


def fit(x):
    grid, answer = np.linspace(x.min(), x.max(), 512), {}
    for family, fixed in ((stats.norm, {}), (stats.lognorm, {"floc": 0})):
        found = family.fit(x, **fixed)
        answer[family.name] = {
            "parameters": np.array(found),
            "loglik": family.logpdf(x, *found).sum(),
            "ks": stats.kstest(x, family.cdf, found, method="asymp").statistic,
            "pdf": family.pdf(grid, *found),
            "cdf": family.cdf(grid, *found),
        }
    return answer


def regression(x, y):
    model = sm.OLS(y, sm.add_constant(x)).fit()
    line = model.get_prediction(sm.add_constant(np.linspace(x.min(), x.max(), 512)))
    return {
        "coefficients": model.params,
        "std_errors": model.bse,
        "r_squared": model.rsquared,
        "band": line.conf_int(),
        "prediction_band": line.conf_int(obs=True),
        "residuals": model.resid[ranks(len(x), 2000)],
    }
