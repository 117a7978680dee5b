"""Random records that keep some properties of a given one."""
