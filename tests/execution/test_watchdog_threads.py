import subprocess
import sys

from builder._execution.watchdog import _is_busy

SPINS_IN_A_THREAD = """\
import hashlib, threading, time
threading.Thread(target=hashlib.pbkdf2_hmac, args=("sha1", b"", b"", 2**30)).start()
while time.process_time() - time.thread_time() < 0.05:  # Until it needs the lock no more.
    time.sleep(0.01)
print(flush=True)
input()
"""


def test_a_process_is_busy_while_only_its_first_thread_sleeps():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", SPINS_IN_A_THREAD], **pipes) as process:
        try:
            process.stdout.readline()
            assert all(_is_busy(process.pid) for _ in range(50))
        finally:
            process.kill()
    assert not _is_busy(process.pid)
