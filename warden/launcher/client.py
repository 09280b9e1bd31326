# warden's hook client. It is copied beside the launcher and starts afresh for every call, so it is short,
# and imports only what the interpreter has loaded or can load at once. In the copy, the text of waiting.py
# stands in place of its import.
# Arguments: harness, moment, the call's id if a plugin has already put it to the supervisor,
# the socket's folder, then what the fallback needs.
import _signal  # type: ignore[import-not-found]
import _socket
import posix
import sys

from warden.launcher.waiting import ALARM_SECONDS, keep_waiting

if __name__ == "__main__":
    _signal.alarm(ALARM_SECONDS)
    _, harness, moment, invocation, run_dir, *folders = sys.argv
    invocation = invocation or posix.urandom(8).hex()
    payload = sys.stdin.buffer.read(65 << 20)  # just enough of a huge one for it to be refused
    while posix.read(0, 65536):
        pass
    try:
        posix.chdir(run_dir)  # a socket's address is short, and a home's path need not be
        line = _socket.socket(_socket.AF_UNIX)
        line.settimeout(1)
        line.connect("gate.sock")
        line.recv(1)  # a supervisor that is alive greets at once
        line.settimeout(6)
        line.sendall(f"1 {harness} {moment} {invocation}\n".encode() + payload)
        line.shutdown(_socket.SHUT_WR)
        answer = b""
        while chunk := line.recv(65536):
            answer = (answer + chunk).lstrip()
            if not answer:  # a space says that a long guard is still running
                keep_waiting(True)
        if answer[-1:] != b"\0":
            raise ConnectionError("the answer was cut short")
        answer = answer[:-1]
    except OSError as error:
        import gc

        gc.disable()  # imports make many objects, and the process is about to end
        sys.path += folders[4:]
        from warden.hook.fallback import answer_alone

        answer = answer_alone(harness, moment, payload, invocation, folders[:4], error)
    while answer:
        answer = answer[posix.write(1, answer) :]
    posix._exit(42)  # not 0, which an empty file would give as well
