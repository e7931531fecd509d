"""An array of features that knows the name of each, so that no code depends on their positions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from hazecast_forecaster.data.arrays import BoolArray, FloatArray, IntArray

# The names of the features in each of the tables that a model reads, in their order.
FeatureNames: TypeAlias = dict[str, tuple[str, ...]]
# What picks positions on one axis of an array.
AxisIndex: TypeAlias = int | slice | IntArray


@dataclass(frozen=True)
class FeatureTable:
    """An array whose last axis holds one named feature at each position."""

    names: tuple[str, ...]
    values: FloatArray

    def __post_init__(self) -> None:
        if len(self.names) != self.values.shape[-1]:
            raise ValueError(f"{len(self.names)} names were given for {self.values.shape[-1]} features.")

    @classmethod
    def from_columns(cls, columns: Mapping[str, FloatArray | IntArray | BoolArray]) -> Self:
        """Stack arrays of one shape, each a feature, as float32."""
        return cls(tuple(columns), np.stack(list(columns.values()), axis=-1, dtype=np.float32))

    @classmethod
    def join(cls, *tables: Self) -> Self:
        """Put the features of several tables side by side, as float32."""
        names = tuple(name for table in tables for name in table.names)
        return cls(names, np.concatenate([table.values for table in tables], axis=-1, dtype=np.float32))

    @classmethod
    def concatenate(cls, tables: Sequence[Self]) -> Self:
        """Put the samples of tables with the same features one after another."""
        return cls(tables[0].names, np.concatenate([table.values for table in tables]))

    def column(self, name: str) -> FloatArray:
        """Return a view of the values of one feature."""
        return self.values[..., self.names.index(name)]

    def select(self, names: Sequence[str]) -> Self:
        """Return a table of the given features, in the given order."""
        positions = [self.names.index(name) for name in names]
        return type(self)(tuple(names), self.values[..., positions])

    def rows(self, index: AxisIndex | tuple[AxisIndex, ...]) -> Self:
        """Index the axes before the features, as NumPy does."""
        return type(self)(self.names, self.values[index])

    def prefixed(self, prefix: str) -> Self:
        """Return the same table with `prefix` before each name."""
        return type(self)(tuple(f"{prefix}_{name}" for name in self.names), self.values)

    def flattened(self, labels: Sequence[str]) -> Self:
        """Merge the axis before the features into them. `labels` names the positions on that axis.

        A table of [sample, pollutant, feature] becomes one of [sample, feature], with names like pm25_value.
        """
        names = tuple(f"{label}_{name}" for label in labels for name in self.names)
        return type(self)(names, self.values.reshape(*self.values.shape[:-2], len(names)))
