import numpy as np

from entcli import Columns, Series, estimator


@estimator()
def rmssd(series: Series) -> Columns:
    """The root mean square of successive differences."""
    steps = np.diff(series.values)
    steps = steps[~np.isnan(steps)]
    return {"rmssd": np.sqrt(np.mean(steps**2)) if len(steps) else np.nan}
