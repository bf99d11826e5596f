"""A server on a thread of this process."""

import contextlib
import threading
from concurrent.futures import Future

from kibitz.server.running import Server


@contextlib.contextmanager
def in_background(settings):
    server, started = Server(settings), Future()

    def run():
        try:
            server.run(lambda: started.set_result(None))
        except BaseException as error:
            if started.done():
                raise
            started.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        started.result()
        yield server
    finally:
        server.stop()
        thread.join()
