"""The GIL, signals and small stacks. What could kill the interpreter runs in one of its own."""

import signal
import subprocess
import sys
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pipsum
import pytest

ENDLESS = "loop A over {1..999999} { loop B over {1..999999} { C: A + B } }"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


def output_of(script: str) -> str:
    command = [sys.executable, "-c", textwrap.dedent(script)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_other_threads_run_during_long_work() -> None:
    """With switching all but off, this thread can only see `working` if the other lets go."""
    working = threading.Event()

    def work() -> None:
        working.set()
        with pytest.raises(pipsum.LimitError):
            pipsum.run(ENDLESS, limits=pipsum.Limits(max_seconds=0.5))
        working.clear()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(work)
            while not (working.is_set() or future.done()):
                time.sleep(0.001)
            assert working.is_set()
            future.result()
    finally:
        sys.setswitchinterval(interval)


def test_threads_share_a_roll_and_a_table() -> None:
    roll = pipsum.Roll("30d6")
    table = roll.table(exact=True)
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(lambda total: (roll.prob(eq=total, exact=True), len(table)), table)
        assert list(found) == [(chance, 151) for chance in table.values()]


@posix_only
@pytest.mark.parametrize(
    "work",
    [
        f"pipsum.run({ENDLESS!r}, limits=limits)",
        "pipsum.Roll('10000000d6', limits=limits).rolls(100000)",
    ],
)
def test_ctrl_c_stops_work_that_would_take_hours(work: str) -> None:
    script = f"""
        import math, os, signal, threading, pipsum
        signal.signal(signal.SIGINT, signal.default_int_handler)
        limits = pipsum.Limits(max_seconds=math.inf)
        try:
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            {work}
        except KeyboardInterrupt:
            print(pipsum.Roll("3d6").mode())
    """
    assert output_of(script) == "10"


@posix_only
def test_a_signal_handler_may_use_pipsum_and_decides_whether_work_goes_on() -> None:
    modes = []

    def handle(*_: object) -> None:
        modes.append(pipsum.Roll("3d6").mode())
        if len(modes) == 3:
            raise TimeoutError
        signal.setitimer(signal.ITIMER_REAL, 0.01)

    before = signal.signal(signal.SIGALRM, handle)
    try:
        with pytest.raises(TimeoutError):
            signal.setitimer(signal.ITIMER_REAL, 0.01)
            pipsum.run(ENDLESS)
    finally:
        signal.signal(signal.SIGALRM, before)
    assert modes == [10, 10, 10]


def test_the_interpreter_ends_quietly_while_a_daemon_thread_works() -> None:
    script = f"""
        import threading, time, pipsum
        threading.Thread(target=pipsum.run, args=[{ENDLESS!r}], daemon=True).start()
        time.sleep(0.2)
        print("done")
    """
    assert output_of(script) == "done"


def test_deep_and_huge_input_on_a_small_stack() -> None:
    script = """
        import threading, warnings, pipsum
        limits = pipsum.Limits(max_seconds=0.5)
        formulas = [("(1+", ")"), ("max(1,", ")"), ("-", ""), ("(", ")d1"), ("{", ",1}kh1")]
        programs = [("(1+", ")"), ("[absolute ", "]"), ("-", ""), ("{", "}"), ("1d", "")]
        answered = []

        def ask(text):
            roll = pipsum.Roll(text, limits=limits)
            roll.reading, roll.roll(), roll.stats(), str(roll.table(exact=True))

        def attempt(call, text):
            try:
                call(text)
                answered.append(len(text))
            except pipsum.Error:
                pass

        def work():
            run = lambda text: pipsum.run("output " + text, limits=limits)
            for call, nests in [(ask, formulas), (run, programs)]:
                for opening, closing in nests:
                    for depth in (80, 120, 250, 50_000):
                        attempt(call, opening * depth + "d2" + closing * depth)
                attempt(call, "d2" + "+1" * 200_000)
            warnings.simplefilter("ignore")
            deep = '1 set "maximum function depth" to 99999'
            attempt(run, deep + " function: f { result: [f] } output [f]")
            assert pipsum.Roll("20000d6").prob(eq=70000, exact=True) > 0
            print(len(answered) > 10)

        threading.stack_size(128 * 1024)
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
    """
    assert output_of(script) == "True"
