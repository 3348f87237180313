"""Generated data, users' files, and the one table that both become."""

from simstudy.data.columns import Columns, encode_features
from simstudy.data.dataset import Dataset
from simstudy.data.labels import Classes, encode_labels
from simstudy.data.null import NullGaussian
from simstudy.data.table import Table, as_table

__all__ = [
    "Classes",
    "Columns",
    "Dataset",
    "NullGaussian",
    "Table",
    "as_table",
    "encode_features",
    "encode_labels",
]
