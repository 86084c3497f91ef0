"""The rows that the learning rules work on."""

from netlang.data.dataset import Data, Dataset, Names, dataset

__all__ = ["Data", "Dataset", "Names", "dataset"]
