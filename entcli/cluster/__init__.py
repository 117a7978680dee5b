"""Running a pipeline on Dask: the plan, the work of one task, and putting the results in order."""
