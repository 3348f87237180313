"""Draw every named sampler on one small table.

python studies/gallery.py --out docs/images
"""

import argparse
from pathlib import Path

import numpy as np

from simstudy import report, samplers
from simstudy.data import Planar

FAMILIES = {
    "classic": ["none", "over", "under", "smote100", "smote200", "smote500"],
    "diversity": ["dado", "diwo", "dbcdo", "nbcdo", "dbsmote", "mahakil", "kmeans-smote", "mc-smote"],
    "undersamplers": ["nearmiss", "most-distant", "cluster-under"],
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--quick", action="store_true", help="accepted like in the other studies; this one is quick"
    )
    parser.add_argument("--out", type=Path, help="a folder for the images")
    options = parser.parse_args()
    X, y = Planar(n=300, minority=0.12, clusters=3, sd=0.05).draw(np.random.default_rng(3))
    X[:3] = [
        [0.5, 0.5],
        [0.85, 0.9],
        [0.75, 0.12],
    ]  # isolated minority rows, which samplers treat differently
    rest = [name for name in samplers.names() if not any(name in names for names in FAMILIES.values())]
    for family, names in (FAMILIES | {"smote": rest}).items():
        figure = report.plot_placement(X, y, names, columns=4 if len(names) > 6 else 3)
        print(f"{family}: {', '.join(names)}")
        if options.out:
            options.out.mkdir(parents=True, exist_ok=True)
            figure.savefig(options.out / f"gallery-{family}.png", dpi=100)


if __name__ == "__main__":
    main()
