# warden's hook client. It is copied beside the launcher and compiled on every call, so it is short and
# imports only what the interpreter has loaded or can load at once.
# Arguments: harness, moment, the call's id if a plugin has already put it to the supervisor,
# the socket's folder, then what the fallback needs.
import _signal  # type: ignore[import-not-found]
import _socket
import posix
import sys


def main() -> None:
    _signal.alarm(14)  # whatever hangs, the launcher still answers before the harness gives up
    chunks, size = [], 0
    while chunk := posix.read(0, 1 << 20):
        if size <= 64 << 20:  # just enough of a huge payload for it to be refused
            chunks.append(chunk)
        size += len(chunk)
    payload, invocation = b"".join(chunks), sys.argv[3] or posix.urandom(8).hex()
    try:
        answer = ask(f"1 {sys.argv[1]} {sys.argv[2]} {invocation}\n".encode() + payload)
    except OSError as error:
        import gc

        gc.disable()  # imports make many objects, and the process is about to end
        sys.path += sys.argv[9:]
        from warden.hook.fallback import answer_alone

        answer = answer_alone(sys.argv[1], sys.argv[2], payload, invocation, sys.argv[5:9], error)
    while answer:
        answer = answer[posix.write(1, answer) :]
    posix._exit(42)  # not 0, which an empty file would give as well


def ask(request: bytes) -> bytes:
    posix.chdir(sys.argv[4])  # a socket's address is short, and a home's path need not be
    connection = _socket.socket(_socket.AF_UNIX)
    connection.settimeout(1)
    connection.connect("gate.sock")
    connection.recv(1)  # a supervisor that is alive greets at once
    connection.settimeout(6)
    connection.sendall(request)
    connection.shutdown(_socket.SHUT_WR)
    answer = b""
    while chunk := connection.recv(65536):
        answer += chunk
    if answer[-1:] != b"\0":
        raise ConnectionError("the answer was cut short")
    return answer[:-1]


if __name__ == "__main__":
    main()
