import io

import numpy as np
import pandas as pd
import pytest

from simstudy import cv_bias
from simstudy.cli import main
from simstudy.data import ClusteredGaussian
from simstudy.splitters import DOBSCV, SCV, Holdout


def bias(capsys, options):
    with pytest.raises(SystemExit) as ended:
        main(["bias", *options.split(), "--reps", "3", "--seed", "1", "--workers", "1", "--format", "csv"])
    printed = capsys.readouterr()
    return ended.value.code or 0, printed.out, " ".join(printed.err.split())


@pytest.mark.parametrize("share", ["--imbalance 4", "--minority 0.2"])
def test_clustered_data_splitters_and_repeats_are_those_of_the_library(capsys, share):
    status, out, err = bias(
        capsys,
        f"--data clustered --n 100 {share} --minority-clusters 2 --splitter scv,DOBSCV,holdout --repeats 2 "
        "--samplers over --measures auc,brier --truth 50",
    )
    expected = cv_bias(
        ClusteredGaussian(100, 4, 4, 2, 1),
        "over",
        cv=[SCV(n_repeats=2), DOBSCV(n_repeats=2), Holdout(n_repeats=2)],
        measures=["auc", "brier"],
        truth=50,
        reps=3,
        seed=1,
    )
    table = pd.read_csv(io.StringIO(out))
    assert status == 0 and "no sign of a better estimate" in err
    assert table["cv"].unique().tolist() == ["2x5-fold", "2x5-fold dobscv", "2x75:25 holdout"]
    np.testing.assert_allclose(table["mean"], expected.summary()["mean"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--minority-clusters 2", "--minority-clusters needs --data clustered"),
        ("--data clustered --imbalance 3 --minority 0.1", "set the same thing"),
        ("--data clustered --minority 0", "--minority must be a share"),
        ("--splitter holdout --folds 3", "--folds does not apply to holdout"),
        ("--splitter dobsvc", "Did you mean 'dobscv'"),
        ("--repeats 0", "repeats must be a whole number"),
    ],
)
def test_options_that_do_not_fit(capsys, options, message):
    status, _, err = bias(capsys, options)
    assert status == 2 and message in err
