"""Making the minority rarer, to see how methods cope."""

from dataclasses import dataclass, replace

import numpy as np

from simstudy.core.draws import Draws
from simstudy.core.errors import InputError
from simstudy.samplers.base import Sampler
from simstudy.samplers.ranges import positive
from simstudy.samplers.recipes import Samples, Sets

TOO_FEW = "ThinMinority kept every minority row, as there were fewer than it was asked to keep."


@dataclass(eq=False, repr=False)
class ThinMinority(Sampler):
    """Keep every majority row and a random part of the minority. It goes before another sampler in a pipeline.

    Parameters
    ----------
    keep : a whole number of minority rows, or below 0.5 their share of the rows that are left. At least one stays.
    """

    keep: float = 0.05

    def check(self, sets: Sets) -> None:
        if positive("keep", self.keep) >= 0.5 and not float(self.keep).is_integer():
            raise InputError(f"keep must be a share below 0.5 or a whole number of rows, not {self.keep!r}.")

    def sample_parts(self, sets: Sets, draws: Draws) -> Samples:
        self.check(sets)
        keep, sizes = float(self.keep), sets.minority.sizes
        asked = np.maximum(np.rint(sets.majority.sizes * keep / (1 - keep)), 1) if keep < 1 else keep
        counts = np.minimum(asked, sizes).astype(np.int64)
        kept = sets.minority.choose(counts, *draws.uniforms(counts), replace=False)
        notes = [(part, TOO_FEW) for part in np.flatnonzero(sizes < asked).tolist()]
        return replace(Samples.picked(sets, sets.majority.followed_by(kept)), notes=notes)
