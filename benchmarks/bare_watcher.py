"""The least that a healer can do: on an event, if the file differs, one durable write. Run as a program."""

import sys
import threading
from pathlib import Path

from watchdog.events import FileMovedEvent, FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer

from rollback import durable


class Healer(FileSystemEventHandler):
    def __init__(self, folder: Path) -> None:
        self._wanted = {str(file): file.read_bytes() for file in folder.glob("*.json")}

    def on_any_event(self, event: FileSystemEvent) -> None:
        name = str(event.dest_path)
        if name in self._wanted and Path(name).read_bytes() != self._wanted[name]:
            durable.write(Path(name), self._wanted[name])


if __name__ == "__main__":
    observer = Observer()
    observer.schedule(Healer(Path(sys.argv[1])), sys.argv[1], event_filter=[FileMovedEvent])
    observer.start()
    print("ready", flush=True)
    threading.Event().wait()
