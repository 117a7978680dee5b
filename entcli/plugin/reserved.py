"""The options of a run, by name alone, for those who cannot wait for numpy to learn them."""

SWITCHES = ("pool", "summary", "mean", "fdr", "plot")
VALUED = ("format", "value", "output", "plot_file", "label", "threads", "scheduler", "null",
          "null_count", "max_gaps")  # fmt: skip
# No plugin may have an option of these names.
RESERVED = frozenset([*SWITCHES, *VALUED, "o", "seed", "replicates", "help", "files"])
