"""The array types of inner code. Kernels compile once per type, so these are exact."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Singles: TypeAlias = NDArray[np.float32]
Integers: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]
# 0 or 1, and 1 is the positive class.
Labels: TypeAlias = NDArray[np.uint8]
# Row numbers are unsigned, which spares kernels the test for a negative index.
Rows: TypeAlias = NDArray[np.uint32]
