"""On R's own data sets, at the tolerances that docs/comparisons.md states."""

import shutil
import subprocess

import numpy as np
import pytest

from tests.service import ask, series

# One run gives every data set and answer, as R takes a second to load these packages.
SCRIPT = """
suppressMessages({library(survival); library(survey); library(pROC)})
put <- function(name, ...)
  cat(name, ":", sprintf("%.17g", as.numeric(unlist(list(...)))), "\\n")
frame <- function(name, d) for (column in names(d)) put(paste0(name, ".", column), d[[column]])
t_test <- function(name, ...) with(t.test(...), put(name, conf.int, p.value))
data(api); data(aSAH)

frame("sleep", sleep); frame("teeth", ToothGrowth); frame("plants", PlantGrowth)
with(sleep, t_test("welch sleep", extra[group == 2], extra[group == 1]))
with(sleep, t_test("paired", extra[group == 2], extra[group == 1], paired=TRUE))
with(ToothGrowth, t_test("welch teeth", len[supp == "VC"], len[supp == "OJ"]))
with(oneway.test(weight ~ group, PlantGrowth), put("anova", statistic, p.value))
p <- with(PlantGrowth, sapply(2:3, function(i) {
  t.test(weight[as.integer(group) == i], weight[group == "ctrl"])$p.value}))
put("holm", p.adjust(p, "holm"))

frame("cars", mtcars[c("mpg", "am", "wt", "vs", "cyl", "gear")])
fit <- lm(mpg ~ vs * I(wt - mean(wt)), mtcars)
put("lin", coef(fit)[2], sandwich::vcovHC(fit, "HC2")[2, 2], coef(fit)[4]^2 * var(mtcars$wt) / 32)
put("fisher", with(mtcars, fisher.test(cyl, gear)$p.value),
  fisher.test(table(mtcars[1:20, 8:9]))$p.value)

admitted <- as.data.frame(UCBAdmissions); frame("admitted", admitted)
with(chisq.test(xtabs(Freq ~ Gender + Admit, admitted), correct=FALSE),
  put("gender", statistic, p.value))
frame("eyes", as.data.frame(HairEyeColor))
with(chisq.test(margin.table(HairEyeColor, 1:2)),
  put("hair", statistic, p.value, t(expected), t(stdres)))
put("mcnemar", mcnemar.test(matrix(c(794, 86, 150, 570), 2), correct=FALSE)$statistic)

columns <- c("api00", "awards", "pw", "api.stu", "enroll", "dnum", "comp.imp", "stype", "yr.rnd")
frame("strat", apistrat[columns]); frame("clus", apiclus1[columns])
strat <- svydesign(~1, weights=~pw, data=apistrat)
clus <- svydesign(~dnum, weights=~pw, data=apiclus1)
with(svyttest(api00 ~ awards, strat), put("weighted", estimate, statistic))
with(svyttest(api00 ~ awards, clus), put("clustered", estimate, statistic))
ratios <- svyby(~api.stu, ~awards, denominator=~enroll, strat, svyratio)
put("ratios", coef(ratios), SE(ratios))
with(svychisq(~stype + awards, strat), put("rao_scott", statistic, p.value))

frame("sah", aSAH[c("outcome", "s100b")])
curve <- roc(aSAH$outcome, aSAH$s100b, direction="<", quiet=TRUE)
put("auc", ci.auc(curve))
put("tpr", rev(curve$sensitivities)); put("fpr", 1 - rev(curve$specificities))

lung$w <- 1 + seq_len(nrow(lung)) %% 4; frame("lung", lung[c("time", "status", "sex", "w")])
men <- survfit(Surv(time, status) ~ 1, lung, subset=sex == 1,
  conf.type="log-log", conf.lower="modified")
frame("men", unclass(men)[c("time", "surv", "lower", "upper", "n.risk")])
put("median", quantile(men, 0.5))
put("logrank", survdiff(Surv(time, status) ~ sex, lung)$chisq)
frame("veteran", veteran[c("time", "status", "celltype")])
put("four groups", survdiff(Surv(time, status) ~ celltype, veteran)$chisq)
weighted <- survfit(Surv(time, status) ~ 1, lung, weights=w, robust=TRUE, conf.type="log-log")
put("weighted curve", summary(weighted, times=c(180, 365))[c("surv", "lower", "upper")])
"""


class Found(dict):
    def table(self, name):
        return {key.partition(".")[2]: v for key, v in self.items() if key.startswith(f"{name}.")}


@pytest.fixture(scope="module")
def r():
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    done = subprocess.run(["Rscript", "-"], input=SCRIPT, capture_output=True, text=True)
    if "there is no package" in done.stderr:
        pytest.skip("R's survival, survey, sandwich and pROC are not all installed")
    assert done.returncode == 0, done.stderr
    lines = (line.replace("NA", "nan").split(" : ") for line in done.stdout.splitlines())
    return Found({name: np.array(numbers.split(), float) for name, numbers in lines})


def limits_and_p(got):
    return [got["difference"]["lower"], got["difference"]["upper"], got["p_value"]]


def test_welch_and_paired_t(r):
    sleep = {"data": r.table("sleep"), "x": "extra", "factor": "group"}
    assert limits_and_p(series("compare", **sleep)) == pytest.approx(r["welch sleep"], rel=1e-9)
    textbook = series("compare", **sleep, paired="ID", method="t")
    assert limits_and_p(textbook) == pytest.approx(r["paired"], rel=1e-9)
    # One patient gained far more than the rest, which moves only the upper limit.
    lower, upper, p_value = limits_and_p(series("compare", **sleep, paired="ID"))
    assert [lower, p_value] == pytest.approx(r["paired"][::2], rel=1e-9)
    assert upper > r["paired"][1]
    teeth = series("compare", r.table("teeth"), x="len", factor="supp")
    assert limits_and_p(teeth) == pytest.approx(r["welch teeth"], rel=1e-9)


def test_welch_anova_and_holm(r):
    found = ask("compare", r.table("plants"), factor="group")["series"]
    assert [each["adjusted_p_value"] for each in found] == pytest.approx(r["holm"], rel=1e-9)
    omnibus = found[0]["omnibus"]
    assert [omnibus["statistic"], omnibus["p_value"]] == pytest.approx(r["anova"], rel=1e-9)


def test_a_covariate_gives_lins_estimator(r):
    got = series("compare", r.table("cars"), x="mpg", factor="vs", covariate="wt")
    estimate, *variances = r["lin"]
    assert got["difference"]["estimate"] == pytest.approx(estimate, rel=1e-9)
    assert got["omnibus"]["statistic"] == pytest.approx(estimate / sum(variances) ** 0.5, rel=1e-3)


def test_proportions(r):
    options = {"x": "Admit", "positive": 1, "factor": "Gender", "counts": "Freq"}
    got = series("compare", r.table("admitted"), **options)
    n = got["n"] + got["reference_n"]
    assert got["omnibus"]["statistic"] ** 2 == pytest.approx(r["gender"][0] * (n - 1) / n, rel=1e-9)


def test_paired_proportions_are_near_mcnemars_test(r):
    pairs = np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], [794, 150, 86, 570], axis=0)
    data = {"x": pairs.ravel(), "when": [0, 1] * 1600, "id": np.arange(3200) // 2}
    got = series("compare", data, x="x", factor="when", paired="id")
    assert got["omnibus"]["statistic"] ** 2 == pytest.approx(r["mcnemar"][0], rel=0.02)


@pytest.mark.parametrize(
    ("name", "data", "options", "tolerance"),
    [("weighted", "strat", {}, 0.01), ("clustered", "clus", {"cluster": "dnum"}, 0.1)],
)
def test_weights_and_clusters(r, name, data, options, tolerance):
    got = series("compare", r.table(data), x="api00", factor="awards", weights="pw", **options)
    assert got["difference"]["estimate"] == pytest.approx(r[name][0], rel=1e-9)
    assert got["omnibus"]["statistic"] == pytest.approx(r[name][1], rel=tolerance)


def test_ratios_of_sums(r):
    options = {"x": "api.stu", "denominator": "enroll", "factor": "awards", "weights": "pw"}
    got = series("compare", r.table("strat"), **options)
    first, second, *errors = r["ratios"]
    assert [got["reference_value"], got["value"]] == pytest.approx([first, second], rel=1e-9)
    assert got["omnibus"]["statistic"] == pytest.approx(
        (second - first) / np.hypot(*errors), rel=0.02
    )


def test_chi_squared_with_its_residuals(r):
    got = series("crosstab", r.table("eyes"), x="Hair", y="Eye", counts="Freq")
    test, points = got["test"], got["points"]
    found = [test["statistic"], test["p_value"], *points["expected"], *points["residual"]]
    assert found == pytest.approx(r["hair"], rel=1e-9, abs=0)


def test_fishers_test(r):
    cars = r.table("cars")
    got = series("crosstab", {name: each[:20] for name, each in cars.items()}, x="vs", y="am")
    assert got["test"]["p_value"] == pytest.approx(r["fisher"][1], rel=1e-9)
    got = series("crosstab", cars, x="cyl", y="gear")
    assert got["test"]["p_value"] == pytest.approx(r["fisher"][0], abs=2e-4)


def test_rao_and_scotts_test(r):
    test = series("crosstab", r.table("strat"), x="stype", y="awards", weights="pw")["test"]
    assert [test["statistic"], test["p_value"]] == pytest.approx(r["rao_scott"], rel=1e-9)


def test_the_roc_curve(r):
    got = series("roc", r.table("sah"), x="s100b", y="outcome", positive=2)
    lower, area, upper = r["auc"]
    assert got["auc"]["estimate"] == pytest.approx(area, rel=1e-9)
    assert [got["auc"]["lower"], got["auc"]["upper"]] == pytest.approx([lower, upper], abs=0.02)
    assert got["points"]["tpr"] == pytest.approx(r["tpr"])
    assert got["points"]["fpr"] == pytest.approx(r["fpr"])


def test_kaplan_meier(r):
    men = ask("survival", r.table("lung"), x="time", event="status", positive=2, by="sex")
    men = men["series"][0]
    points = {name: values[1:] for name, values in men["points"].items()}
    names = {"x": "time", "survival": "surv", "lower": "lower", "upper": "upper"}
    for ours, theirs in (names | {"at_risk": "n.risk"}).items():
        assert points[ours] == pytest.approx(r[f"men.{theirs}"], rel=1e-9)
    assert list(men["median"].values()) == pytest.approx(r["median"])
    assert men["logrank"]["statistic"] == pytest.approx(r["logrank"][0], rel=1e-9)


def test_the_log_rank_test_of_four_groups(r):
    found = ask("survival", r.table("veteran"), x="time", event="status", by="celltype")
    assert found["series"][0]["logrank"]["statistic"] == pytest.approx(
        r["four groups"][0], rel=1e-9
    )


def test_a_weighted_curve(r):
    options = {"x": "time", "event": "status", "positive": 2, "weights": "w", "at": [180, 365]}
    points = series("survival", r.table("lung"), **options)["points"]
    assert points["survival"] == pytest.approx(r["weighted curve"][:2], rel=1e-9)
    assert points["lower"] + points["upper"] == pytest.approx(r["weighted curve"][2:], abs=0.002)
