"""A server on a thread of this process."""

import asyncio
import contextlib
import socket
import threading
from concurrent.futures import Future

from kibitz.server import worker
from kibitz.server.startup import Server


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


async def on_a_thread():
    """A worker that has no process id, and so is only ever disconnected."""

    def work():
        with contextlib.suppress(OSError), theirs, theirs.makefile("rb") as requests:
            theirs.sendall(worker.packed(None))
            while request := worker.next_request(requests):
                theirs.sendall(worker.answer(request[1]))

    ours, theirs = socket.socketpair()
    threading.Thread(target=work, daemon=True).start()
    return await asyncio.open_connection(sock=ours)
