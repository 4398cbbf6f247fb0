"""A time limit on the headers of a request, which Uvicorn lacks."""

import asyncio

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

TOO_SLOW = "The request did not arrive whole in time."
_REFUSAL = (
    "HTTP/1.1 408 Request Timeout\r\nContent-Type: text/plain; charset=utf-8\r\nConnection: close\r\n"
    f"Content-Length: {len(TOO_SLOW) + 1}\r\n\r\n{TOO_SLOW}\n"
).encode()


def with_header_timeout(seconds: float) -> type[H11Protocol]:
    class Connection(H11Protocol):
        _timer: asyncio.TimerHandle | None = None

        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            self._set_timer(True)

        def data_received(self, data: bytes) -> None:
            super().data_received(data)
            # Once the application has the request, its limits apply. After its reply, ours does again.
            self._set_timer(self.cycle is None or self.cycle.response_complete)

        def connection_lost(self, exc: Exception | None) -> None:
            super().connection_lost(exc)
            self._set_timer(False)

        def _set_timer(self, is_waiting: bool) -> None:
            if is_waiting:
                self._timer = self._timer or self.loop.call_later(seconds, self._give_up)
            elif self._timer:
                self._timer.cancel()
                self._timer = None

        def _give_up(self) -> None:
            # Browsers open connections ahead of time. One that has asked nothing gets no reply.
            if self.conn.our_state is h11.IDLE and self.conn.trailing_data[0]:
                self.transport.write(_REFUSAL)
            self.transport.close()

    return Connection
