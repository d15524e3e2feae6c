"""Real papers and gradings that lie beside the checkout, where they do."""

from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
needs_shared = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")
