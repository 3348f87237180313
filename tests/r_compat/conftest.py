import gzip
import json
import os
from pathlib import Path

import pytest

from r_compat import RFunction, RMissingError


def require(package):
    try:
        RFunction("function(package) is.environment(loadNamespace(package))")(package)
    except RMissingError as error:
        # DMwR is in no registry, so it is never required.
        if os.environ.get("SIMSTUDY_REQUIRE_TOOLS") and package != "DMwR":
            pytest.fail(str(error))
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def r():
    require("base")


@pytest.fixture(scope="session")
def rpart(r):
    require("rpart")


@pytest.fixture(scope="session")
def proc(r):
    require("pROC")


@pytest.fixture(scope="session")
def dmwr(r):
    require("DMwR")


@pytest.fixture(scope="session")
def recorded():
    def cases(name):
        with gzip.open(Path(__file__).parents[1] / "reference" / f"{name}.json.gz") as file:
            return json.load(file)["cases"]

    return cases
