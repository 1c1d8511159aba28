"""Independent answers: public data sets, R, and textbook samples."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.special import ndtri

DATA = Path(os.environ.get("REFERENCE_DATA", "reference-data"))


def reference_file(name):
    """The bytes of a public data set. None is part of the project, so the test may be skipped."""
    if not (DATA / name).exists():
        pytest.skip(f"{name} is not in the folder of public data sets (REFERENCE_DATA)")
    return (DATA / name).read_bytes()


def in_r(expression, **vectors):
    """The numbers that an R expression gives for the named vectors."""
    if not shutil.which("Rscript"):
        pytest.skip("Install R (Debian: r-base-core)")
    lines = [
        f"{name} <- c(" + ",\n".join(map(json.dumps, np.asarray(values).tolist())) + ")"
        for name, values in vectors.items()
    ]
    lines.append(f'cat(sprintf("%.17g", as.numeric(unlist({{ {expression} }}))))')
    done = subprocess.run(
        ["Rscript", "-"],
        input="\n".join(lines),
        capture_output=True,
        text=True,
        env=os.environ | {"LANGUAGE": "en"},
    )
    if absent := re.search(r"there is no package called \W([\w.]+)", done.stderr):
        pytest.skip(f"Install the R package {absent[1]} (Debian: r-cran-{absent[1].lower()})")
    assert done.returncode == 0, done.stderr
    return np.array([np.nan if word == "NA" else float(word) for word in done.stdout.split()])


def parts_in_r(expression, **vectors):
    """The numbers in each item of the list that an R expression gives, from one run of R."""
    numbers = in_r(
        f"lapply({{ {expression} }}, function(item) c(length(unlist(item)), unlist(item)))",
        **vectors,
    )
    parts = []
    while len(numbers):
        part, numbers = np.split(numbers[1:], [int(numbers[0])])
        parts.append(part)
    return parts


def plotting_positions(n):
    return (np.arange(n) + 0.5) / n


def z(n):
    """The standard normal quantiles at (i − ½) / n."""
    return ndtri(plotting_positions(n))
