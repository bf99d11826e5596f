import logging
import os
from pathlib import Path

from hypothesis import settings

# Compiled games are shared between workers and runs, and kept out of the user's own cache.
os.environ.setdefault("KIBITZ_CACHE", str(Path(__file__).parent.parent / ".pytest_cache/kibitz"))

# Which test is the first to wait for a compiler is a matter of chance.
logging.getLogger("kibitz.waiting").disabled = True

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
