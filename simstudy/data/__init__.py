"""Generated data, users' files, and the one table that both become."""

from simstudy.data.clustered import ClusteredGaussian
from simstudy.data.columns import Columns, encode_features
from simstudy.data.dataset import Dataset
from simstudy.data.files.rfiles import read_rds, write_rds
from simstudy.data.keel import keel, keel_names
from simstudy.data.labels import Classes, encode_labels
from simstudy.data.null import NullGaussian
from simstudy.data.overlap import overlap
from simstudy.data.planar import DS1, DS2, DS3, DS4, Planar
from simstudy.data.reading import read_frame, read_table
from simstudy.data.table import Table, as_table

__all__ = [
    "DS1",
    "DS2",
    "DS3",
    "DS4",
    "Classes",
    "ClusteredGaussian",
    "Columns",
    "Dataset",
    "NullGaussian",
    "Planar",
    "Table",
    "as_table",
    "encode_features",
    "encode_labels",
    "keel",
    "keel_names",
    "overlap",
    "read_frame",
    "read_rds",
    "read_table",
    "write_rds",
]
