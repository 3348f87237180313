"""The mean gain of DOB-SCV over SCV, in percent, as Szeghalmy & Fazekas (2023) print it."""

from itertools import product

import pandas as pd

CLASSIFIERS = ["CART", "kNN", "SVM", "MLP"]
MEASURES = ["auc", "pa", "f1", "gm"]

# Four measures for each classifier. The paper's G-SMOTE stands beside gmm, but is probably another method.
_TABLE = """
KEEL      assembled   0.79 0.21 1.16 0.65  0.89 0.36 1.65 0.97  0.48 0.29 1.70 0.54  0.52 0.18 1.16 0.53
KEEL      ccr         0.70 0.14 1.36 0.96  1.02 0.29 1.93 1.21  0.64 0.26 1.19 0.56  0.65 0.18 1.00 0.64
KEEL      gmm         1.05 0.26 1.91 1.10  0.89 0.34 1.83 1.09  0.48 0.24 1.73 0.73  0.51 0.18 1.15 0.68
KEEL      lvq         0.57 0.27 1.49 0.58  0.89 0.39 2.27 1.32  0.46 0.12 1.04 0.48  0.50 0.21 1.00 0.56
KEEL      lee         0.98 0.26 1.71 0.87  0.87 0.38 1.61 0.97  0.46 0.18 1.61 0.65  0.51 0.19 1.19 0.55
KEEL      modular     0.71 0.26 1.49 0.92  0.96 0.39 2.06 1.37  0.41 0.25 1.70 0.63  0.59 0.27 1.42 0.69
KEEL      prowsyn     0.93 0.23 1.27 0.95  0.86 0.43 1.73 1.00  0.45 0.24 1.49 0.54  0.55 0.25 1.36 0.68
KEEL      polyfit     0.80 0.14 1.47 1.11  0.95 0.31 2.09 1.31  0.45 0.14 1.44 0.50  0.58 0.27 1.46 0.64
KEEL      smobd       0.86 0.23 1.44 0.82  0.85 0.35 1.47 0.89  0.43 0.11 1.49 0.48  0.49 0.23 1.34 0.68
KEEL      smote       0.96 0.28 1.69 0.79  0.86 0.34 1.57 0.96  0.38 0.28 1.54 0.49  0.83 0.37 1.54 0.78
KEEL      smote-ipf   0.92 0.24 1.21 0.86  0.85 0.37 1.54 0.90  0.44 0.32 1.50 0.42  0.61 0.29 1.24 0.57
KEEL      smote-tomek 0.91 0.19 1.21 0.94  0.90 0.35 1.61 0.99  0.45 -0.06 1.69 0.53  0.59 0.23 1.23 0.79
synthetic assembled   1.77 0.61 4.49 1.73  1.43 0.81 4.62 1.85  1.55 0.47 2.44 1.42  1.45 0.56 3.13 1.62
synthetic ccr         1.58 0.55 4.09 1.52  1.58 0.78 4.93 2.01  1.43 0.41 2.11 1.16  1.25 0.49 2.58 1.36
synthetic gmm         1.86 0.54 4.68 1.86  1.53 0.70 4.61 1.98  1.50 0.43 2.41 1.35  1.40 0.41 3.05 1.52
synthetic lvq         1.48 0.64 4.02 1.49  1.46 0.74 4.35 1.77  1.32 0.47 2.10 1.14  1.26 0.45 2.69 1.28
synthetic lee         1.80 0.61 4.49 1.77  1.44 0.79 4.53 1.86  1.55 0.47 2.46 1.46  1.43 0.44 2.95 1.60
synthetic modular     1.80 0.59 4.59 1.97  1.65 0.82 4.97 2.24  1.61 0.44 2.53 1.47  1.56 0.49 3.34 1.70
synthetic prowsyn     1.80 0.71 4.19 1.77  1.45 0.98 4.57 1.79  1.48 0.41 2.27 1.29  1.36 0.52 2.88 1.46
synthetic polyfit     1.49 0.41 4.33 1.97  1.54 0.56 4.70 2.33  1.42 0.24 2.38 1.35  1.43 0.39 2.95 1.36
synthetic smobd       1.79 0.61 4.46 1.74  1.44 0.80 4.52 1.83  1.51 0.40 2.32 1.36  1.41 0.48 2.97 1.58
synthetic smote       1.86 0.63 4.68 1.77  1.42 0.77 4.49 1.86  1.56 0.50 2.41 1.45  1.48 0.53 2.93 1.55
synthetic smote-ipf   1.79 0.65 4.74 1.74  1.46 0.80 4.55 1.87  1.58 0.45 2.39 1.43  1.40 0.47 3.06 1.67
synthetic smote-tomek 1.77 0.62 4.65 1.83  1.48 0.81 4.60 1.86  1.54 0.34 2.31 1.38  1.55 0.69 3.11 1.57
"""

PUBLISHED = pd.DataFrame(
    [
        (collection, family, *cell, float(value))
        for collection, family, *values in map(str.split, _TABLE.strip().splitlines())
        for cell, value in zip(product(CLASSIFIERS, MEASURES), values, strict=True)
    ],
    columns=["collection", "family", "classifier", "measure", "published"],
)
