"""Child processes that do the decoding, so that no file can stall or crash the server."""

import logging

import msgspec

from chirrup.backends.children import Children, TimedOut
from chirrup.backends.children import Crashed as Crashed
from chirrup.backends.disk import CannotWrite
from chirrup.media.orders import Answer, Order, Result
from chirrup.model.errors import Invalid

log = logging.getLogger(__name__)


class Decoders:
    def __init__(self, count: int, niceness: int) -> None:
        self._children = Children("chirrup.media.child", count, niceness)

    async def run(self, order: Order) -> Result:
        try:
            answer = msgspec.json.decode(await self._children.ask(order), type=Answer)
        except TimedOut:
            raise Invalid(f"The file takes more than {order.seconds} seconds to process") from None
        if answer.disk_trouble:
            raise CannotWrite(answer.disk_trouble, "converted media")
        if answer.fault:
            log.info("%s: %s", answer.refusal, answer.fault)
        if answer.result is None:
            raise Invalid(answer.refusal)
        return answer.result


# Apart, so that a long video keeps neither a photo nor a short clip waiting.
FOR_PICTURES = Decoders(2, niceness=5)
FOR_QUICK_VIDEO = Decoders(1, niceness=10)
FOR_SLOW_VIDEO = Decoders(1, niceness=10)
