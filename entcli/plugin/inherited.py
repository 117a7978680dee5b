"""What an estimator is told when its rows will be compared or averaged with other rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Inherited:
    """What an estimator must know when its rows will be compared or averaged with other rows.

    An estimator that has a parameter of this type is given one at every call.

    Attributes:
        choices: The value of each column in `chooses`, if it is already decided. A record decides
            it for its surrogates and its error bars, and a group for the rows of its mean. The
            estimator must then measure at that value, and not choose again.
        is_surrogate: Whether the data are a surrogate, or a jackknife sample. Their values are
            never shown, so the estimator should not withhold one for being out of range.
    """

    choices: Mapping[str, float] = field(default_factory=dict)
    is_surrogate: bool = False


NOTHING_INHERITED = Inherited()
"""The default value for an `Inherited` parameter."""
