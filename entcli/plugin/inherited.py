"""What an estimator is told when its rows will be compared or averaged with other rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Inherited:
    """An estimator that has a parameter of this type is given one at every call.

    `choices` has a value for each column that it `chooses`, where that is already decided: by the
    record for its surrogates and its error bars, or by the group for the rows of a mean. The
    estimator must then measure at that value, and not choose anew.

    The values of a surrogate are never shown, so none should be withheld for lying out of range.
    A sample with a stretch left out counts as one.
    """

    choices: Mapping[str, float] = field(default_factory=dict)
    is_surrogate: bool = False


NOTHING_INHERITED = Inherited()
