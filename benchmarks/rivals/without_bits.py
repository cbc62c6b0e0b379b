"""Usage: python -m benchmarks.rivals.without_bits train …

Our own command with no exam set, so that nothing gets bits per character.
"""

import runpy

from tokenloupe.memory import cap_numpy_threads, collect_garbage_seldom

if __name__ == "__main__":
    # The command does these two before it imports anything heavy.
    cap_numpy_threads()
    collect_garbage_seldom()
    from tokenloupe.making import scoring

    scoring.set_exam = lambda *_: None  # type: ignore[attr-defined, assignment]
    runpy.run_module("tokenloupe", run_name="__main__")
