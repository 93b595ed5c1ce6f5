"""Names for the kinds of array that pass between packages."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

# The element types are open because OpenCV's stubs, and numpy's arithmetic, do not preserve them.
Pixels: TypeAlias = NDArray[Any]  # uint8, rows by columns
Floats: TypeAlias = NDArray[Any]
Integers: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[Any]
