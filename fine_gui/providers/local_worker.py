"""The child process behind `local/…`: JSON requests on stdin, JSON replies on stdout."""

import json
import os
import queue
import sys
import threading
from typing import Any

_lock = threading.Lock()


def send(**message: Any) -> None:
    # The record separator sets messages apart from what libraries print.
    with _lock:
        sys.stdout.write(f"\x1e{json.dumps(message)}\n")
        sys.stdout.flush()


def _read_requests(requests: "queue.Queue[str]") -> None:
    for line in sys.stdin:
        requests.put(line)
    os._exit(0)  # the parent is gone, even if it was killed


def main(name: str) -> None:
    requests: queue.Queue[str] = queue.Queue()
    threading.Thread(target=_read_requests, args=(requests,), daemon=True).start()
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        from fine_gui.providers.local_model import LocalModel

        model = LocalModel(name, lambda notice: send(notice=notice))
        while True:
            request = json.loads(requests.get())
            model.generate(request["conversations"], request["max_tokens"], send)
    except Exception as error:
        send(fatal=" ".join(str(error).split())[:400] or type(error).__name__)
        os._exit(1)


if __name__ == "__main__":
    main(sys.argv[1])
