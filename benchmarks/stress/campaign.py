"""Running numbered cases for some minutes. A case's number decides all that it does."""

import argparse
import faulthandler
import itertools
import os
import random
import resource
import signal
import tempfile
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path

from kibitz.errors import KibitzError

HANG = 20  # seconds of CPU for one case
MEMORY = 4 << 30  # bytes

_refusals = {}  # the first from each line of the product


class Hang(BaseException):
    """Not an Exception, so that the product cannot catch it."""


def _hang(*_):
    raise Hang(f"no end after {HANG} s of CPU")


def cpu_seconds():
    """Of this process and the children that have ended."""
    return sum(os.times()[:4])


def run(description, fuzzer):
    """`fuzzer(folder)` is a context that gives the case: from a Random to a word for its outcome.

    A KibitzError is a refusal. Any other exception is a fault, and so is a warning from NumPy.
    """
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--first", type=int, default=0, help="the number of the first case")
    parser.add_argument("--cases", type=int, help="stop after this many")
    parser.add_argument("--refusals", action="store_true", help="print each way of refusing once")
    arguments = parser.parse_args()
    faulthandler.enable()
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    signal.signal(signal.SIGPROF, _hang)
    warnings.simplefilter("ignore")
    warnings.simplefilter("error", RuntimeWarning)
    outcomes, faults, slowest = Counter(), set(), (0.0, 0)
    with tempfile.TemporaryDirectory() as folder, fuzzer(Path(folder)) as case:
        began, used = time.monotonic(), cpu_seconds()
        for number in itertools.islice(itertools.count(arguments.first), arguments.cases):
            if time.monotonic() > began + arguments.minutes * 60:
                break
            before = time.process_time()
            outcomes[_outcome(case, number, faults)] += 1
            slowest = max(slowest, (time.process_time() - before, number))
        minutes = (time.monotonic() - began) / 60
    print(f"{outcomes.total():,} cases in {minutes:.1f} min, {cpu_seconds() - used:.0f} s of CPU")
    if arguments.refusals:
        print(*sorted(_refusals.values()), sep="\n")
    for outcome, count in sorted(outcomes.items()):
        print(f"{count:>10,}  {outcome}")
    print(f"the slowest was case {slowest[1]}, with {slowest[0]:.1f} s of CPU")
    return int(bool(faults))


def refused(error):
    _refusals.setdefault(_place(error), ascii(str(error)[:200]))
    return "refused"


def _place(error):
    frames = traceback.extract_tb(error.__traceback__)
    return type(error), frames[-1].filename, frames[-1].lineno


def _outcome(case, number, faults):
    signal.setitimer(signal.ITIMER_PROF, HANG)
    try:
        return case(random.Random(number))
    except KibitzError as error:
        return refused(error)
    except (Exception, Hang) as error:
        if _place(error) not in faults:
            faults.add(_place(error))
            print(f"case {number}: {traceback.format_exc(limit=-5)[-1800:]}", flush=True)
        return "FAULT"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
