import pytest


@pytest.fixture(scope="module")
def client():
    """A dask cluster on this machine."""
    distributed = pytest.importorskip("distributed")
    # With an explicit host and TCP, dask has no address to discover, and so stays on the loopback.
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    with cluster, distributed.Client(cluster) as client:
        yield client
