"""Real data, which is too large to ship. `ENTCLI_DATA` names its folder."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAMBDA = ROOT / "examples" / "lambda_phage.fa"
FOLDER = Path(os.environ.get("ENTCLI_DATA") or ROOT.parent / "shared" / "data")


def real(name):
    """The file whose name starts so. The test is skipped if the data is absent."""
    if not FOLDER.is_dir():
        pytest.skip("the real data is absent")
    return min(FOLDER.rglob(f"{name}*"), key=lambda path: len(path.name))
