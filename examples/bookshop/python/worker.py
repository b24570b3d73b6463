"""Does the bookshop's external tasks."""

import argparse
import logging
import os
import time
import uuid
from collections.abc import Callable
from contextlib import suppress

import requests
from camunda.external_task.external_task import ExternalTask, TaskResult
from camunda.external_task.external_task_worker import ExternalTaskWorker, NoExternalTaskFound

from shop import Shop, ShopError, Variables

RETRIES = 2
RETRY_TIMEOUT_MS = 1000

log = logging.getLogger("bookshop")


def text(task: ExternalTask, name: str) -> str:
    value = task.get_variable(name)
    if value is None:
        raise ShopError(f"the variable {name} has no value")
    return str(value)


class Worker:
    def __init__(self, shop: Shop, server: str, lock_ms: int, packing_ms: int) -> None:
        self._shop = shop
        self._server = server.rstrip("/")
        self._lock_ms = lock_ms
        self._packing_ms = packing_ms
        self._steps: dict[str, Callable[[ExternalTask, str], Variables]] = {
            "check-stock": lambda task, _: shop.check_stock(text(task, "title")),
            "confirm-order": lambda task, instance: shop.confirm_order(instance, text(task, "title")),
            "record-delivery-note": lambda task, instance: shop.record_delivery_note(instance, text(task, "address")),
            "charge-card": lambda task, instance: shop.charge_card(instance, text(task, "cardNumber")),
            "ship-order": self._pack_and_ship,
        }

    def run(self) -> None:
        # The engine tells lock holders apart by worker id, so each copy needs its own.
        worker_id = f"python-{uuid.uuid4()}"
        client = ExternalTaskWorker(worker_id, self._server, {"lockDuration": self._lock_ms})
        log.info("%s takes tasks from %s", worker_id, self._server)
        # The client's own loop, `subscribe`, swallows Ctrl-C and hides connection errors among its progress messages.
        while True:
            try:
                client.fetch_and_execute(list(self._steps), self._perform)
            except NoExternalTaskFound:
                pass
            except Exception as error:
                log.warning("request to the engine failed: %s", error)
                time.sleep(1)

    def _perform(self, task: ExternalTask) -> TaskResult:
        topic, instance = task.get_topic_name(), task.get_process_instance_id()
        try:
            variables = self._steps[topic](task, instance)
        except Exception as error:
            log.info("%s %s failed: %s", topic, instance, error)
            # The client counts the retries down; at zero the engine raises an incident.
            return task.failure(str(error), repr(error), RETRIES, RETRY_TIMEOUT_MS)
        log.info("%s %s done", topic, instance)
        return task.complete(variables)

    def _pack_and_ship(self, task: ExternalTask, instance: str) -> Variables:
        # Packing may outlast the lock, and the client has no call to extend one.
        requests.post(
            f"{self._server}/external-task/{task.get_task_id()}/extendLock",
            json={"workerId": task.get_worker_id(), "newDuration": self._packing_ms + self._lock_ms},
            timeout=10,
        ).raise_for_status()
        time.sleep(self._packing_ms / 1000)
        return self._shop.ship_order(instance)


def milliseconds(argument: str) -> int:
    if int(argument) <= 0:
        raise argparse.ArgumentTypeError("must be a whole number above zero")
    return int(argument)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", default=os.environ.get("BOOKSHOP_SERVER", "http://127.0.0.1:8080/engine-rest"))
    parser.add_argument("--db", default=os.environ.get("BOOKSHOP_DB", "shop.db"))
    parser.add_argument("--lock-ms", type=milliseconds, default=10_000)
    parser.add_argument("--packing-ms", type=milliseconds, default=500)
    options = parser.parse_args()

    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    with suppress(KeyboardInterrupt):
        Worker(Shop(options.db), options.server, options.lock_ms, options.packing_ms).run()


if __name__ == "__main__":
    main()
