import textwrap

import numpy as np

from entcli import kernel


def define(source, **namespace):
    """The kernel `f` of this source, in a module of its own."""
    namespace |= {"__name__": "lab", "kernel": kernel, "np": np}
    exec(textwrap.dedent(source), namespace)
    return kernel(namespace["f"])
