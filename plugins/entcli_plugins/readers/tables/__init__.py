"""Tables of numbers.

`text` and `binary` read a file into a `Frame` of typed columns, and `memory` a data frame.
`records` makes records of a frame, with the help of `timing`, and knows nothing of where it came
from. `files` joins the two halves.
"""
