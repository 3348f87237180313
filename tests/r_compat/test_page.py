"""The script in both languages on the page for R users."""

import re
import subprocess
from pathlib import Path

from r_compat import RFunction, RRandom

PAGE = (Path(__file__).parents[2] / "docs" / "r.md").read_text(encoding="utf-8")


def first_block(language):
    return re.search(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)[1]


def test_the_python_half_prints_what_r_printed(capsys):
    exec(first_block("python"), {})
    assert capsys.readouterr().out == first_block("text")


def test_the_r_half_still_prints_it(dmwr, proc):
    done = subprocess.run(["Rscript", "-"], input=first_block("r"), capture_output=True, text=True)
    assert done.stdout == first_block("text")


def test_one_permutation_mirrors_rparts_default_cross_validation(rpart):
    fit_then_draw = RFunction("""function() {
      data <- rpart::kyphosis
      data[1:2, -1] <- NA
      set.seed(1)
      rpart::rpart(Kyphosis ~ ., data)
      runif(1)
    }""")
    rng = RRandom(1)
    rng.sample(81 - 2)
    assert rng.runif(1)[0] == fit_then_draw()
